// How many samples a patch gets. A first round, the pilot, measures each site's variance and cost;
// the rest go where they lower the error most for their rays (Neyman allocation).
#ifndef VBAKE_KERNELS_TRANSPORT_BUDGET_H
#define VBAKE_KERNELS_TRANSPORT_BUDGET_H

#include "kernels/transport/path.h"

#define VB_PILOT_NEED 0.25F
#define VB_VARIANCE_NEED 50.0F   // makes a car's sites average about --samples
#define VB_VARIANCE_FLOOR 0.02F  // a pilot that found no variance may have missed it
#define VB_LINK_BRIGHTNESS 0.4F  // a guess: a target's light is not known until the bounces

VB_BEGIN_KERNEL

// A path's signal is one number for the light that it carries, as a stand-in for all the outputs. A
// path that escapes to the sky adds this much.
VB_FUNCTION float escape_signal(const LightPath* path) {
  return max_component(path->throughput) * (path->depth == 0 ? 1.0F : 0.7F);
}

// The signal of a path that ends in a link. A blocked first ray gets the same, so that a bake with
// no bounces takes no more samples than a bake with them.
VB_FUNCTION float link_signal(const LightPath* path) {
  return 0.7F * VB_LINK_BRIGHTNESS * max_component(path->throughput);
}

// The signal of a light sample. It is bounded, so that a bright lamp cannot inflate the budget.
VB_FUNCTION float light_signal(const World* world, const LightPath* path, Vec3 light) {
  const float level = max_component(light * path->throughput);
  return level / (world->constants.brightness + level);
}

// A sample's count, signal, squared signal and rays. site_need takes their sums over the pilot.
VB_FUNCTION Vec4 pilot_moments(const LightPath* path) {
  return vec4(1.0F, path->signal, path->signal * path->signal, larger((float)path->rays, 1.0F));
}

// The square of the multiple of --samples that a site would take if it had a patch to itself.
VB_FUNCTION float site_need(Vec4 moments) {
  const Vec4 mean = moments * (1.0F / moments.x);
  const float variance = larger(mean.z - mean.y * mean.y, 0.0F);
  return VB_VARIANCE_NEED * (variance + VB_VARIANCE_FLOOR) / mean.w;
}

// A patch's sample count: at least one, so that every patch counts in its sites' means.
VB_FUNCTION uint patch_samples(VB_GLOBAL const Patch* patch, Vec3 needs, float samples) {
  const Vec3 share = load_vec3(patch->share);
  return (uint)larger(samples * square_root(dot(share * share, needs)) + 0.5F, 1.0F);
}

VB_END_KERNEL

#endif
