// Owen-scrambled Sobol points (Burley 2020, "Practical Hash-based Owen Scrambling"), and the maps
// from them to triangles and directions.
#ifndef VBAKE_KERNELS_TRANSPORT_SAMPLING_H
#define VBAKE_KERNELS_TRANSPORT_SAMPLING_H

#include "kernels/transport/portable.h"

// The Sobol table has, for each dimension, 256 points by an index's low byte and 256 by its next
// byte. The points are stored with their bits reversed, as the Owen scramble needs them.
#define VB_SOBOL_DIMENSIONS 6U
#define VB_SOBOL_ROW 512U

VB_BEGIN_KERNEL

VB_FUNCTION uint mix_bits(uint x) {
  x = (x ^ (x >> 16)) * 0x21F0AAADU;
  x = (x ^ (x >> 15)) * 0x735A2D97U;
  return x ^ (x >> 15);
}

VB_FUNCTION uint reverse_in_bytes(uint x) {
  x = ((x & 0x0F0F0F0FU) << 4) | ((x >> 4) & 0x0F0F0F0FU);
  x = ((x & 0x33333333U) << 2) | ((x >> 2) & 0x33333333U);
  return ((x & 0x55555555U) << 1) | ((x >> 1) & 0x55555555U);
}

VB_FUNCTION uint reverse_bits(uint x) {
  return reverse_in_bytes((x >> 24) | ((x >> 8) & 0xFF00U) | ((x << 8) & 0xFF0000U) | (x << 24));
}

// The low 16 bits, reversed. A product swaps their bytes, since GCC cannot vectorise that swap.
VB_FUNCTION uint reverse_low_bits(uint x) {
  return reverse_in_bytes((x & 0xFFFFU) * 0x10001U) >> 8 & 0xFFFFU;
}

// Maps random bits to a float strictly between 0 and 1.
VB_FUNCTION float unit_interval(uint bits) { return ((float)(int)(bits >> 9) + 0.5F) * 0x1p-23F; }

VB_FUNCTION float random_number(uint seed, uint index) {
  return unit_interval(mix_bits(seed ^ (index * 0x9E3779B9U)));
}

// An Owen scramble of a number whose bits are reversed: each bit is changed by lower bits alone.
VB_FUNCTION uint scramble_reversed(uint x, uint key) {
  x ^= x * 0x3D20ADEAU;
  x = (x + key) * ((key >> 16) | 1U);
  x ^= x * 0x05526C56U;
  return x ^ (x * 0x53A22864U);
}

// A scrambled Sobol number. Any run of indices is stratified, and each seed is independent. Two
// seeds give correlated numbers for one index and dimension, unless one index is shuffled.
VB_FUNCTION float sobol_number(VB_GLOBAL const uint* table, uint seed, uint index, uint dimension) {
  const uint row = dimension * VB_SOBOL_ROW;
  const uint x =
      table[(int)(row + (index & 255U))] ^ table[(int)(row + 256U + ((index >> 8) & 255U))];
  // Every 65,536 points get a new key.
  const uint key = mix_bits(seed + dimension * 0x9E3779B9U + (index >> 16));
  return unit_interval(reverse_bits(scramble_reversed(x, key)));
}

// A permutation of the indices under which a run of them stays as well stratified.
VB_FUNCTION uint shuffle_index(uint seed, uint index) {
  const uint low = reverse_low_bits(scramble_reversed(reverse_low_bits(index), seed));
  return (index & 0xFFFF0000U) | low;
}

// Maps the unit square to barycentrics, uniformly by area. `a` runs away from the first corner.
VB_FUNCTION Vec3 sample_triangle(float a, float b) {
  const float away = square_root(a);
  return vec3(1.0F - away, away * (1.0F - b), away * b);
}

// A cosine-weighted direction about +Z, by the concentric map (Shirley and Chiu 1997). The sine and
// cosine are series, since maths libraries round differently from one machine to the next.
VB_FUNCTION Vec3 sample_cosine_hemisphere(float a, float b) {
  const float x = 2.0F * a - 1.0F;
  const float y = 2.0F * b - 1.0F;
  const bool wide = x * x > y * y;
  const float radius = wide ? x : y;
  const float angle = 0.78539816F * (wide ? y : x) / radius;
  const float a2 = angle * angle;
  const float sine = angle * (1.0F + a2 * (-1.0F / 6 + a2 * (1.0F / 120 - a2 * (1.0F / 5040))));
  const float cosine =
      1.0F + a2 * (-0.5F + a2 * (1.0F / 24 + a2 * (-1.0F / 720 + a2 * (1.0F / 40320))));
  return vec3(radius * (wide ? cosine : sine), radius * (wide ? sine : cosine),
              square_root(1.0F - radius * radius));
}

// A uniform direction about +Z. The squared height of a cosine-weighted one is uniform.
VB_FUNCTION Vec3 sample_uniform_hemisphere(float a, float b) {
  const Vec3 lobe = sample_cosine_hemisphere(a, b);
  const float rise = lobe.z * lobe.z;
  const float widen = square_root(1.0F + rise);
  return vec3(lobe.x * widen, lobe.y * widen, rise);
}

// Rotates `v` by a frame that takes +Z to `normal` (Duff et al. 2017). `side` is 1 or -1, and picks
// one of two frames; each is singular where normal.z is -side. Samples that share a frame stay
// stratified as the normal varies.
VB_FUNCTION Vec3 local_to_world(Vec3 normal, float side, Vec3 v) {
  const float a = -1.0F / (side + normal.z);
  const float b = normal.x * normal.y * a;
  const Vec3 tangent = vec3(1.0F + side * normal.x * normal.x * a, side * b, -side * normal.x);
  const Vec3 bitangent = vec3(b, side + normal.y * normal.y * a, -normal.y);
  return tangent * v.x + bitangent * v.y + normal * v.z;
}

// The `side` for local_to_world: that of `guide`, unless its frame is nearly singular for `normal`.
VB_FUNCTION float frame_side(Vec3 guide, Vec3 normal) {
  const float side = guide.z < 0.0F ? -1.0F : 1.0F;
  return side * normal.z < -0.8F ? -side : side;
}

VB_END_KERNEL

#endif
