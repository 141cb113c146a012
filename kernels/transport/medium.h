// Absorption inside closed volumes, by Beer's law. Where volumes overlap, as a drink does its
// glass, the one that absorbs more counts.
#ifndef VBAKE_KERNELS_TRANSPORT_MEDIUM_H
#define VBAKE_KERNELS_TRANSPORT_MEDIUM_H

#include "kernels/transport/world.h"

VB_BEGIN_KERNEL

// The volume that a ray is known to be in. A ray that begins inside one learns so when it leaves.
typedef struct Medium {
  uint surface;  // one with kAbsorbs, or VB_NONE
  float since;   // how far along the ray the absorption has been counted
} Medium;

VB_FUNCTION Medium no_medium() {
  const Medium medium = {VB_NONE, 0.0F};
  return medium;
}

// e^-x, in arithmetic that is the same on every machine.
VB_FUNCTION float decay(float x) {
  const float step = smaller(x, 64.0F) * (1.0F / 64);
  float left = 1.0F / (1.0F + step * (1.0F + step * (0.5F + step * (1.0F / 6))));
  for (uint squaring = 0; squaring < 6; ++squaring) left *= left;
  return left;
}

// What is left of `light` at `distance` along the ray.
VB_FUNCTION Vec3 absorb_up_to(const World* world, Medium* medium, Vec3 light, float distance) {
  if (medium->surface == VB_NONE) return light;
  const Vec3 depth =
      load_vec3(world->surfaces[medium->surface].absorption) * (distance - medium->since);
  medium->since = distance;
  return light * vec3(decay(depth.x), decay(depth.y), decay(depth.z));
}

VB_FUNCTION float peak_absorption(const World* world, uint surface) {
  return max_component(load_vec3(world->surfaces[surface].absorption));
}

// As absorb_up_to, for a ray that enters or leaves a surface with kAbsorbs there.
VB_FUNCTION Vec3 cross_boundary(const World* world, Medium* medium, Vec3 light, float distance,
                                uint surface, bool enters) {
  if (medium->surface == VB_NONE && !enters) medium->surface = surface;
  light = absorb_up_to(world, medium, light, distance);
  medium->since = distance;
  if (medium->surface == VB_NONE ||
      peak_absorption(world, surface) >= peak_absorption(world, medium->surface))
    medium->surface = enters ? surface : VB_NONE;
  return light;
}

VB_END_KERNEL

#endif
