// What a point of a triangle reflects, transmits and emits. `at` is the point's barycentrics.
#ifndef VBAKE_KERNELS_TRANSPORT_MATERIAL_H
#define VBAKE_KERNELS_TRANSPORT_MATERIAL_H

#include "kernels/transport/world.h"

VB_BEGIN_KERNEL

// `texel` is a whole number, as a float since it may be far outside the picture.
VB_FUNCTION uint wrap_texel(float texel, uint size, uint wrapping) {
  const float width = (float)size;
  const float period = wrapping == kWrapMirror ? 2.0F * width : width;
  if (wrapping != kWrapClamp) texel -= period * round_down(texel / period);
  if (wrapping == kWrapMirror && texel >= width) texel = period - 1.0F - texel;
  return (uint)smaller(larger(texel, 0.0F), width - 1.0F);
}

VB_FUNCTION Vec4 read_texel(const World* world, VB_GLOBAL const Texture* texture, float x, float y,
                            bool srgb) {
  const uint column = wrap_texel(x, texture->size[0], texture->wrapping[0]);
  const uint row = wrap_texel(y, texture->size[1], texture->wrapping[1]);
  const uint bytes = world->texels[texture->first_texel + row * texture->size[0] + column];
  VB_GLOBAL const float* linear = world->linear_of_srgb;
  return vec4(srgb ? linear[bytes & 255U] : (float)(bytes & 255U) / 255.0F,
              linear[(bytes >> 8) & 255U], linear[(bytes >> 16) & 255U],
              (float)(bytes >> 24) / 255.0F);
}

// Returns white if the surface has no texture in `slot`.
VB_FUNCTION Vec4 sample_texture(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at,
                                uint slot) {
  const uint index = world->surfaces[triangle->surface].texture[slot];
  if (index == VB_NONE) return vec4(1.0F, 1.0F, 1.0F, 1.0F);
  VB_GLOBAL const Texture* texture = &world->textures[index];
  VB_GLOBAL const float* a = world->uv_colors[triangle->vertex[0]].uv[slot];
  VB_GLOBAL const float* b = world->uv_colors[triangle->vertex[1]].uv[slot];
  VB_GLOBAL const float* c = world->uv_colors[triangle->vertex[2]].uv[slot];
  const float x = dot(at, vec3(a[0], b[0], c[0])) * (float)texture->size[0];
  const float y = dot(at, vec3(a[1], b[1], c[1])) * (float)texture->size[1];
  const bool srgb = slot != kTransmissionSlot;
  if (texture->nearest != 0) return read_texel(world, texture, round_down(x), round_down(y), srgb);

  const float left = round_down(x - 0.5F);
  const float top = round_down(y - 0.5F);
  const float across = saturate(x - 0.5F - left);
  const float down = saturate(y - 0.5F - top);
  const Vec4 upper = read_texel(world, texture, left, top, srgb) * (1.0F - across) +
                     read_texel(world, texture, left + 1.0F, top, srgb) * across;
  const Vec4 lower = read_texel(world, texture, left, top + 1.0F, srgb) * (1.0F - across) +
                     read_texel(world, texture, left + 1.0F, top + 1.0F, srgb) * across;
  return upper * (1.0F - down) + lower * down;
}

VB_FUNCTION Vec4 load_vec4(VB_GLOBAL const float* xyzw) { return with_w(load_vec3(xyzw), xyzw[3]); }

VB_FUNCTION Vec4 base_color(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at) {
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  const Vec4 factor = load_vec4(surface->base_color);
  if ((surface->flags & kVaryingColor) == 0) return factor;
  const Vec4 vertex_color = load_vec4(world->uv_colors[triangle->vertex[0]].color) * at.x +
                            load_vec4(world->uv_colors[triangle->vertex[1]].color) * at.y +
                            load_vec4(world->uv_colors[triangle->vertex[2]].color) * at.z;
  return factor * vertex_color * sample_texture(world, triangle, at, kBaseColorSlot);
}

VB_FUNCTION Vec3 albedo_of(VB_GLOBAL const Surface* surface, Vec4 color) {
  return (surface->flags & kFixedAlbedo) != 0 ? load_vec3(surface->fixed_albedo) : rgb_of(color);
}

// Alpha coverage: the fraction of the point that the surface fills.
VB_FUNCTION float coverage_of(VB_GLOBAL const Surface* surface, Vec4 color) {
  if ((surface->flags & kCutOut) != 0) return color.w >= surface->alpha_cutoff ? 1.0F : 0.0F;
  return (surface->flags & kBlended) != 0 ? saturate(color.w) : 1.0F;
}

typedef struct Scatter {
  Vec3 albedo;
  float diffuse;     // the share of the light that is scattered, to either side
  Vec3 transmitted;  // straight through
} Scatter;

VB_FUNCTION Scatter scatter_at(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at) {
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  const Vec4 color = base_color(world, triangle, at);
  const float coverage = coverage_of(surface, color);
  const float transmission =
      surface->transmission * sample_texture(world, triangle, at, kTransmissionSlot).x;
  const Vec3 tint = rgb_of(color) * load_vec3(surface->sheet_tint);
  const Scatter scatter = {albedo_of(surface, color), coverage * (1.0F - transmission),
                           grey(1.0F - coverage) + tint * (coverage * transmission)};
  return scatter;
}

// The side of a surface that a path bounces to, and the weight that makes up for the other side.
typedef struct Lobe {
  Vec3 weight;
  bool is_transmitted;
} Lobe;

// For a surface with kTranslucent. `pick` is a random number.
VB_FUNCTION Lobe pick_lobe(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at,
                           Vec3 albedo, float pick) {
  const Vec4 through = load_vec4(world->surfaces[triangle->surface].diffuse_transmission) *
                       sample_texture(world, triangle, at, kDiffuseTransmissionSlot);
  const Vec3 reflected = albedo * (1.0F - through.w);
  const Vec3 transmitted = rgb_of(through) * through.w;
  const float total = max_component(reflected) + max_component(transmitted);
  const bool is_transmitted = pick * total < max_component(transmitted);
  const Vec3 picked = choose(is_transmitted, transmitted, reflected);
  const Lobe lobe = {picked * (total / larger(max_component(picked), 1e-20F)), is_transmitted};
  return lobe;
}

// The emitted radiance, which is the same from both faces.
VB_FUNCTION Vec3 emission_at(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at) {
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  const Vec3 emission =
      load_vec3(surface->emission) * rgb_of(sample_texture(world, triangle, at, kEmissionSlot));
  if ((surface->flags & (kBlended | kCutOut)) == 0) return emission;
  return emission * coverage_of(surface, base_color(world, triangle, at));
}

VB_END_KERNEL

#endif
