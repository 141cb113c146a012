// What the kernels read and write. Space is centred on the asset and scaled to a diagonal of 1.
//
// A site is a welded vertex. Its light is a row of Vec4: one for each SH coefficient of the sky's
// transfer, then one for a sun of colour 1 if there is a sun. x, y and z are red, green and blue;
// w is visibility, and is zero after a bounce.
#ifndef VBAKE_KERNELS_RECORDS_H
#define VBAKE_KERNELS_RECORDS_H

#include "kernels/portable.h"

#define VB_NONE 0xFFFFFFFFU
#define VB_FAR 1e30F
#define VB_LIFT 2e-6F  // how far off its triangle a ray starts

VB_BEGIN_KERNEL

typedef struct Vertex {
  float position[3];
  uint site;
  float normal[3];
  float link_distance;  // a shorter path is bounced on rather than linked to the site
} Vertex;

typedef struct Triangle {
  uint vertex[3];  // the first is opposite the shortest edge
  uint part;
  float normal[3];  // geometric, on the side that the vertex normals face
  uint flat;        // shaded with `normal` rather than with its vertices'
} Triangle;

// A triangle as a source of samples. Each sample serves all of its corners in the same block.
typedef struct Patch {
  uint triangle;
  uint site[3];    // of each corner, counted from the block's first
  float share[3];  // of the site's surface; zero for a corner that is not served
  float inset;     // zero to sample all over; else the other corners' weight at the one point used
} Patch;

// How a patch's samples add to its sites, once their number is known.
typedef struct Spread {
  uint site[3];
  float scale[3];
} Spread;

// A sample's path, ended at a site whose light stands for the rest of it.
typedef struct Link {
  uint patch;  // counted from the block's first
  uint target;
  ushort throughput[3];  // in 65535ths, the target's albedo included
  uchar place[2];        // where in the patch it began: see corner_weights
} Link;

typedef struct Ray {
  float origin[3];
  float start;
  float direction[3];
  float end;
} Ray;

typedef struct Hit {
  uint triangle;  // VB_NONE for a miss
  float distance;
  float u, v;
} Hit;

typedef struct World {
  VB_GLOBAL const Vertex* vertices;
  VB_GLOBAL const Triangle* triangles;
  VB_GLOBAL const Vec4* albedos;  // by part
  VB_GLOBAL const uint* sobol;    // see sampling.h
  Vec3 sun;                       // towards it
  Vec3 ground_albedo;
  float ground_height;
  bool has_sun;
  bool has_ground;
  uint coefficients;  // bands squared
  uint bounces;
} World;

VB_FUNCTION uint column_count(const World* world) {
  return world->coefficients + (world->has_sun ? 1U : 0U);
}

// A sample's weight for each corner, from barycentrics u and v in 255ths. Never zero, so that a
// site with a single sample still has a mean.
VB_FUNCTION Vec3 corner_weights(uchar u, uchar v) {
  const Vec3 steps =
      vec3(larger(254.0F - (float)u - (float)v, 0.25F), (float)u + 0.5F, (float)v + 0.5F);
  return steps * (1.0F / 255.0F);
}

VB_END_KERNEL

#endif
