// How many samples a patch gets. A first round, the pilot, measures each site's variance and cost;
// the rest go where they lower the error most for their rays (Neyman allocation).
#ifndef VBAKE_KERNELS_TRANSPORT_BUDGET_H
#define VBAKE_KERNELS_TRANSPORT_BUDGET_H

#include "kernels/transport/path.h"

#define VB_PILOT_NEED 0.25F
#define VB_VARIANCE_NEED 50.0F   // sets the mean over a car's sites near the number asked for
#define VB_VARIANCE_FLOOR 0.02F  // a pilot that found no variance may have missed it
#define VB_LINK_BRIGHTNESS 0.4F  // a guess: a target's light is not known until the bounces

VB_BEGIN_KERNEL

// A path's signal is one number for what it brings, as a stand-in for all the outputs.
VB_FUNCTION float escape_signal(const LightPath* path) {
  return brightest(path->throughput) * (path->depth == 0 ? 1.0F : 0.7F);
}

// A blocked first ray counts as this too, so that a bake with no bounces spends no more.
VB_FUNCTION float link_signal(const LightPath* path) {
  return 0.7F * VB_LINK_BRIGHTNESS * brightest(path->throughput);
}

// Bounded, so that a bright lamp cannot run up the bill.
VB_FUNCTION float light_signal(const World* world, const LightPath* path, Vec3 light) {
  const float level = brightest(light * path->throughput);
  return level / (world->constants.brightness + level);
}

// Summed over the pilot, these give site_need its moments.
VB_FUNCTION Vec4 pilot_moments(const LightPath* path) {
  return vec4(1.0F, path->signal, path->signal * path->signal, larger((float)path->rays, 1.0F));
}

// The square of the multiple of --samples that a site would take if it had a patch to itself.
VB_FUNCTION float site_need(Vec4 moments) {
  const Vec4 mean = moments * (1.0F / moments.x);
  const float variance = larger(mean.z - mean.y * mean.y, 0.0F);
  return VB_VARIANCE_NEED * (variance + VB_VARIANCE_FLOOR) / mean.w;
}

// At least one, so that every patch counts in its sites' means.
VB_FUNCTION uint patch_samples(VB_GLOBAL const Patch* patch, Vec3 needs, float samples) {
  const Vec3 share = load_vec3(patch->share);
  return (uint)larger(samples * square_root(dot(share * share, needs)) + 0.5F, 1.0F);
}

VB_END_KERNEL

#endif
