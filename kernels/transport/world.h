// The scene and its lights as the kernels read them, in kernel space: the bulk of the asset is
// centred there, and has a diagonal of 1.
#ifndef VBAKE_KERNELS_TRANSPORT_WORLD_H
#define VBAKE_KERNELS_TRANSPORT_WORLD_H

#include "kernels/transport/portable.h"

#define VB_NONE 0xFFFFFFFFU
#define VB_FAR 1e30F
#define VB_ROUNDING 0x1p-19F  // bounds the rounding of a length, as a share of what it came from
#define VB_MIN_SQUARED_DISTANCE 1e-16F  // keeps the light of a lamp on a surface finite
#define VB_HORIZON 1e6F                 // a ray hits the ground no further away than this

// A ray mask says which surfaces a ray can hit: those of one level of detail, or none at all. A
// path from a wheel traces that wheel and the rest with separate rays, since the wheel has turned.
#define VB_MASK_NOTHING 0U  // the ray can hit nothing: its surface receives no shadow
#define VB_MASK_LEVELS 0xFFFFU
#define VB_MASK_WHEEL_SHIFT 16U
#define VB_MASK_WHEEL_ALONE 0x80000000U

#define VB_SKY_SIDE 128U  // cells on each side of the sky's octahedral map

VB_BEGIN_KERNEL

typedef struct Vertex {
  float position[3];
  uint site;
  float normal[3];
  float link_distance;  // a shorter path is bounced on rather than linked to the site
} Vertex;

enum TextureSlot { kBaseColorSlot, kEmissionSlot, kTransmissionSlot, kDiffuseTransmissionSlot };

// Vertex attributes that exist only in a scene with textures or vertex colours.
typedef struct VertexUvColor {
  float uv[4][2];  // by TextureSlot
  float color[4];
} VertexUvColor;

typedef struct Triangle {
  uint vertex[3];  // the first is opposite the shortest edge
  uint surface;
  float normal[3];  // geometric, on the side that the vertex normals face
  uint emitter;     // index in World::emitters, or VB_NONE
} Triangle;

enum SurfaceFlag {
  kFlat = 1,          // shaded with the triangle's normal
  kVaryingColor = 2,  // has a texture or vertex colours
  kBlended = 4,
  kCutOut = 8,
  kFixedAlbedo = 16,
  kNotDrawn = 32,      // left out of pictures
  kBothSides = 64,     // each sample starts from either side
  kBackSide = 128,     // setup turns its normals round
  kOpenSide = 256,     // setup turns the pieces that are open only at the back
  kTranslucent = 512,  // has diffuse transmission
  kAbsorbs = 1024      // encloses a volume that absorbs light
};

// Which BVH holds a surface. See-through surfaces (layers) have their own, so that passing through
// a decal cannot skip the wall that it lies on.
enum Casting { kCastsSolid, kCastsLayer, kCastsNothing };

// A part, or the piece of it that is one wheel: its material and what the rules say of it.
typedef struct Surface {
  float base_color[4];
  float fixed_albedo[3];
  uint flags;
  float emission[3];
  uint group;  // the light group that its emission belongs to
  float transmission;
  float sheet_tint[3];  // of the light that passes straight through, besides the base colour
  float diffuse_transmission[4];  // the colour, and the share of the diffuse light
  float absorption[3];            // for each unit of length in the enclosed volume
  float alpha_cutoff;
  uint texture[4];  // by TextureSlot, or VB_NONE
  uint casting;
  uint levels;  // a bit for each level of detail that the surface is in
  uint wheel;   // index in World::wheels plus 1; 0 for a static surface
  uint mask;    // the ray mask of paths that start on the surface
  float max_distance;
  float sample_factor;
} Surface;

enum Wrapping { kWrapRepeat, kWrapClamp, kWrapMirror };

typedef struct Texture {
  uint first_texel;
  uint size[2];
  uint wrapping[2];
  uint nearest;
} Texture;

typedef struct Wheel {
  float hub[3];
  float radius;  // of the wheel's bounding sphere, centred on the hub
  float axle[3];
} Wheel;

// A sun, or a point or spot lamp. `light` is what it adds to a surface that faces it, from a
// distance of 1.
typedef struct Lamp {
  float position[3];  // for a distant lamp, the direction towards it
  uint distant;
  float light[3];
  float range;
  float axis[3];
  float cone_scale;  // spot falloff is saturate(cone_scale * axis cosine + cone_offset)^2
  float cone_offset;
} Lamp;

// An emitting triangle, or a piece of one: a cell of a grid over the unit square that
// sample_triangle takes.
typedef struct Emitter {
  uint triangle;
  uchar cell[2];
  ushort cells;  // on each side of the grid
} Emitter;

#define VB_LIGHT_TREE_WIDTH 16U

// A node of the light tree, with a lane for each child. A child is a run of emitters.
// Their order is given by lane_of_rank. An unused lane has no power, and comes after all others.
typedef struct __attribute__((aligned(64))) EmitterNode {
  float centre[3][VB_LIGHT_TREE_WIDTH];
  float radius[VB_LIGHT_TREE_WIDTH];
  float power[VB_LIGHT_TREE_WIDTH];
  float power_before[VB_LIGHT_TREE_WIDTH];  // of the children that come before it
  uint first[VB_LIGHT_TREE_WIDTH];          // index in World::emitters
  uint node[VB_LIGHT_TREE_WIDTH];           // VB_NONE for a single emitter
} EmitterNode;

// A rank's bits reversed, so that adding one half of the lanes to the other adds neighbours.
VB_FUNCTION uint lane_of_rank(uint rank) {
  return (rank >> 3) | ((rank >> 1) & 2U) | ((rank & 2U) << 1) | ((rank & 1U) << 3);
}

// Lights that share a column.
typedef struct LightGroup {
  uint first_lamp, lamps;
  uint first_emitter, emitters;
  uint root;
} LightGroup;

// A bright piece of the sky, which is sampled by next-event estimation.
typedef struct SkySpot {
  float direction[3];
  float cdf;       // the CDF of the spots' power, this spot included
  float light[3];  // divided by the probability of picking the spot
} SkySpot;

// A place that the asset is seen from.
typedef struct Eye {
  float position[3];
  float weight;  // what a point's solid angle from it adds to its seen weight; setup fills this in
} Eye;

// A site's light is a row of Vec4. x, y and z are red, green and blue; w is visibility, and is zero
// after a bounce. First comes the sky's SH transfer, then the columns below that are not VB_NONE.
// In the sky picture's and the groups' columns, w is the samples' mean square, to estimate noise.
//
// A patch's samples are two halves. A column of differences takes the light of one half as
// negative, so it holds nothing but noise, of about the size that the light has.
typedef struct RowLayout {
  uint coefficients;  // bands squared
  uint sky;           // the column for the light of a sky picture
  uint first_group;   // the first of one column for each light group
  uint groups;
  uint directional;       // the first of three columns: all light, times each linear Y_k
  uint first_difference;  // for the first column, then for the sky picture and for each group
  uint columns;
} RowLayout;

// The fields of a World that are not arrays.
typedef struct Constants {
  RowLayout row;
  uint bounces;
  float sky_color[3];  // a plain sky's colour; only the directional columns need it
  float brightness;    // what counts as bright, for the sample budget
  uint sky_spots;
  uint has_ground;
  float ground_height;
  float ground_albedo[3];
  uint has_layers;
  uint has_emitters;
  uint eyes;
} Constants;

struct Bvhs;  // each kind of device defines its own

typedef struct World {
  Constants constants;
  const struct Bvhs* bvhs;
  VB_GLOBAL const Vertex* vertices;
  VB_GLOBAL const VertexUvColor* uv_colors;
  VB_GLOBAL const Triangle* triangles;
  VB_GLOBAL const Surface* surfaces;
  VB_GLOBAL const Texture* textures;
  VB_GLOBAL const uint* texels;  // RGBA, from the low byte up
  VB_GLOBAL const float* linear_of_srgb;
  VB_GLOBAL const Wheel* wheels;
  VB_GLOBAL const LightGroup* groups;
  VB_GLOBAL const Lamp* lamps;
  VB_GLOBAL const Emitter* emitters;
  VB_GLOBAL const EmitterNode* emitter_nodes;
  VB_GLOBAL const Vec4* sky_map;     // the sky's radiance with the spots taken out
  VB_GLOBAL const Vec4* sky_map_sh;  // the SH coefficients of sky_map
  VB_GLOBAL const SkySpot* sky_spots;
  VB_GLOBAL const Eye* eyes;
  VB_GLOBAL const uint* sobol;  // see sampling.h
} World;

VB_FUNCTION Vec3 sky_color_of(const Constants* constants) {
  return vec3(constants->sky_color[0], constants->sky_color[1], constants->sky_color[2]);
}

// The number of columns of light that have a column of differences.
VB_FUNCTION uint count_differences(const RowLayout* row) {
  return 1 + row->first_group + row->groups - row->coefficients;
}

// The column of light that the column of differences number `index` belongs to.
VB_FUNCTION uint light_of_difference(const RowLayout* row, uint index) {
  return index == 0 ? 0 : row->coefficients + index - 1;
}

VB_FUNCTION uint difference_of_light(const RowLayout* row, uint column) {
  return row->first_difference + (column == 0 ? 0 : column - row->coefficients + 1);
}

// Whether the triangle is a stand-in of no size, for a vertex that has no triangle.
VB_FUNCTION bool is_point(VB_GLOBAL const Triangle* triangle) {
  return triangle->vertex[0] == triangle->vertex[1];
}

VB_FUNCTION uint wheel_of_mask(uint mask) {
  return (mask & ~VB_MASK_WHEEL_ALONE) >> VB_MASK_WHEEL_SHIFT;
}

VB_FUNCTION bool matches_mask(VB_GLOBAL const Surface* surface, uint mask) {
  const bool own_wheel = surface->wheel != 0 && surface->wheel == wheel_of_mask(mask);
  return (surface->levels & mask & VB_MASK_LEVELS) != 0 &&
         own_wheel == ((mask & VB_MASK_WHEEL_ALONE) != 0);
}

VB_END_KERNEL

#endif
