// Single paths for an update: backwards, to find the light that met a point, and forwards, to find
// where that light goes.
#pragma once

#include "bake/update/sensitivity.h"
#include "kernels/cpu/single_ray.h"

namespace vbake {

// Light that arrives at a point from one direction, as a share of the point's illumination.
struct Incoming {
  Flux flux;
  kernel::Vec3 direction{};  // towards where it comes from
  float distance = VB_FAR;
};

// One estimate of all light at the path's origin: along its own direction, and from each light.
std::vector<Incoming> gather_incoming(const kernel::World& world, kernel::Vec3 sky,
                                      const Flux& none, kernel::LightPath& path);

// A change of light on its way. Its flux is illumination times area.
struct Particle {
  Flux flux;
  kernel::LightPath path{};
  float behind = 0;  // for kOpenness: how far a ray back along its way would go on past its origin
  float reach = VB_FAR;  // of its first ray
};

using Deposit = std::function<void(uint32_t vertex, const Flux& flux)>;

// Calls `deposit` for each surface that the particle lights, through all bounces.
void carry(const kernel::World& world, std::span<const kernel::Wheel> wheels, Particle& particle,
           const Deposit& deposit);

// The same for one triangle that the particle has hit.
void light_triangle(const kernel::World& world, const Particle& particle, const kernel::Hit& hit,
                    const Deposit& deposit);

}  // namespace vbake
