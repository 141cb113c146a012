#include "bake/update/light_walk.h"

#include "bake/vectors.h"
#include "kernels/transport/transport.h"

namespace vbake {
namespace {

using kernel::LightPath;
using kernel::LightSample;
using kernel::World;

LightSample sample_emitters(const World& world, const kernel::LightGroup& group,
                            const LightPath& path, kernel::Vec3 numbers) {
  const kernel::TreeWalk walk = kernel::walk_light_tree(&world, &group, &path, numbers.x, VB_NONE);
  if (!(kernel::probability_of_walk(&walk) > 0)) return kernel::no_light();
  const kernel::Emitter emitter = world.emitters[walk.first];
  const kernel::Triangle& triangle = world.triangles[emitter.triangle];
  const kernel::EmitterShape shape = kernel::shape_of_emitter(&world, &path, &triangle);
  const kernel::Vec3 at = kernel::point_of_emitter(emitter, numbers.y, numbers.z);
  LightSample sample = kernel::sample_shape(
      &path, &shape, kernel::probability_of_walk(&walk) * kernel::pieces_of(emitter), at);
  sample.light = sample.light * kernel::emission_at(&world, &triangle, at);
  return sample;
}

// Calls receive(kind, amount, sample) for each sample of a light that reaches the path's origin.
template <class Receive>
void sample_lights(const World& world, LightPath& path, const Receive& receive) {
  const auto shade = [&](size_t kind, const LightSample& sample) {
    kernel::Ray ray;
    if (!(kernel::max_component(sample.light) > 0) ||
        !kernel::make_shadow_ray(&world, &path, sample.direction, sample.distance, &ray))
      return;
    const float amount = kernel::max_component(sample.light * path.throughput *
                                               kernel::transmittance(&world, &path, ray));
    if (amount > 0) receive(kind, amount, sample);
  };
  const auto numbers = [&](uint32_t decision) {
    return kernel::path_sobol(&world, &path, decision);
  };
  if (world.constants.sky_spots > 0)
    shade(kSkyLight, kernel::sample_sky_spots(&world, &path, numbers(kernel::kPickSkySpot).x));
  for (uint32_t g = 0; g < world.constants.row.groups; ++g) {
    const kernel::LightGroup& group = world.groups[g];
    if (group.lamps > 0)
      shade(kFirstGroupLight + g,
            kernel::sample_lamps(&world, &group, &path, numbers(kernel::kPickLamp + 2 * g).x));
    if (group.emitters > 0)
      shade(kFirstGroupLight + g,
            sample_emitters(world, group, path, numbers(kernel::kPickEmitter + 2 * g)));
  }
}

// Returns whether the path goes on from where its ray has ended.
bool bounce_on(const World& world, LightPath& path, const kernel::Ray& ray,
               const kernel::Arrival& arrival) {
  if (kernel::reaches_sky(&arrival.hit) || !kernel::may_bounce(&world, &path) || ray.end == 0)
    return false;
  if (arrival.hit.triangle == VB_NONE) {
    kernel::land_on_ground(&world, &path, &ray);
  } else {
    kernel::land_on_triangle(&world, &path, &ray, &arrival);
  }
  if (!kernel::survives_roulette(&path)) return false;
  ++path.depth;
  kernel::choose_bounce_direction(&world, &path);
  return true;
}

Incoming follow_backwards(const World& world, kernel::Vec3 sky, const Flux& none, LightPath& path) {
  Incoming incoming{none, path.direction};
  Flux& flux = incoming.flux;
  while (true) {
    const kernel::Ray ray = kernel::make_ray(&world, &path, path.direction);
    const kernel::Arrival arrival =
        kernel::follow_ray(&world, &path, ray, kernel::may_bounce(&world, &path));
    const kernel::Hit& hit = arrival.hit;
    if (path.depth == 0) {
      incoming.distance = hit.distance;
      flux[kOpenness] = kernel::reaches_sky(&hit) ? kernel::luminance(path.throughput) : 1;
    }
    if (kernel::reaches_sky(&hit)) {
      if (world.constants.row.sky != VB_NONE)
        sky = kernel::rgb_of(world.sky_map[kernel::cell_of_direction(path.direction, VB_SKY_SIDE)]);
      flux[kWhiteSkyLight] += kernel::max_component(path.throughput);
      flux[kSkyLight] += kernel::max_component(path.throughput * sky);
    } else if (hit.triangle != VB_NONE && arrival.solid && world.constants.has_emitters != 0) {
      flux[kFirstGroupLight + world.surfaces[world.triangles[hit.triangle].surface].group] +=
          kernel::max_component(path.throughput *
                                kernel::mis_weighted_emission(&world, &path, &ray, &hit));
    }
    if (!bounce_on(world, path, ray, arrival)) return incoming;
    sample_lights(world, path,
                  [&](size_t kind, float amount, const LightSample&) { flux[kind] += amount; });
  }
}

bool enters(const kernel::Ray& ray, float distance, const kernel::Wheel& wheel) {
  const glm::vec3 to_hub = from_kernel(wheel.hub) - from_kernel(ray.origin);
  const glm::vec3 direction = from_kernel(ray.direction);
  return glm::distance(direction * std::clamp(glm::dot(to_hub, direction), 0.0F, distance),
                       to_hub) <= wheel.radius;
}

kernel::Arrival light_along(const World& world, Particle& particle, const kernel::Ray& ray,
                            const Deposit& deposit) {
  const auto light = [&](const kernel::Hit& hit) { light_triangle(world, particle, hit, deposit); };
  const kernel::Arrival arrival = kernel::follow_ray(
      &world, &particle.path, ray, kernel::may_bounce(&world, &particle.path), light);
  if (arrival.solid && arrival.hit.triangle != VB_NONE) light(arrival.hit);
  return arrival;
}

}  // namespace

std::vector<Incoming> gather_incoming(const World& world, kernel::Vec3 sky, const Flux& none,
                                      LightPath& path) {
  std::vector<Incoming> all;
  sample_lights(world, path, [&](size_t kind, float amount, const LightSample& sample) {
    all.push_back({none, sample.direction, sample.distance});
    all.back().flux[kind] = amount;
  });
  all.push_back(follow_backwards(world, sky, none, path));
  return all;
}

void light_triangle(const World& world, const Particle& particle, const kernel::Hit& hit,
                    const Deposit& deposit) {
  const LightPath& path = particle.path;
  const kernel::Triangle& triangle = world.triangles[hit.triangle];
  const kernel::Surface& surface = world.surfaces[triangle.surface];
  const bool is_on_baked_side =
      (surface.flags & kernel::kBothSides) != 0 ||
      kernel::dot(kernel::face_normal_of(&world, &path, &triangle), path.direction) < 0;
  if (!is_on_baked_side || surface.mask != path.mask ||
      (path.depth == 0 && hit.distance > particle.reach))
    return;
  Flux flux = particle.flux * kernel::max_component(path.throughput);
  // The receiver's ray ends at the particle's origin in one scene, and goes on past it in the
  // other.
  LightPath receiver = path;
  receiver.max_distance = surface.max_distance;
  const float beyond = particle.behind == VB_FAR
                           ? 1
                           : kernel::occlusion_fade(&receiver, hit.distance + particle.behind);
  flux[kOpenness] *= path.depth == 0 ? beyond - kernel::occlusion_fade(&receiver, hit.distance) : 0;
  deposit(static_cast<uint32_t>(kernel::pick_corner(&world, &path, &hit) - world.vertices), flux);
}

void carry(const World& world, std::span<const kernel::Wheel> wheels, Particle& particle,
           const Deposit& deposit) {
  LightPath& path = particle.path;
  while (true) {
    const kernel::Ray ray = kernel::make_ray(&world, &path, path.direction);
    const LightPath start = path;
    const kernel::Arrival arrival = light_along(world, particle, ray, deposit);
    // A wheel's light is the mean over a turn, so the ray is traced again with it at some angle.
    for (uint32_t w = 0; w < wheels.size(); ++w) {
      if (!enters(ray, arrival.hit.distance, wheels[w])) continue;
      Particle turned{particle.flux, start, particle.behind, particle.reach};
      turned.path.mask |= (w + 1) << VB_MASK_WHEEL_SHIFT;
      kernel::choose_wheel_angle(&world, &turned.path);
      light_along(world, turned, kernel::make_ray(&world, &turned.path, start.direction), deposit);
      ++path.rays;
    }
    if ((path.depth == 0 && arrival.hit.distance > particle.reach) ||
        !bounce_on(world, path, ray, arrival))
      return;
  }
}

}  // namespace vbake
