// Light sampling for next-event estimation. A sample's light is already divided by its pdf.
#ifndef VBAKE_KERNELS_TRANSPORT_LIGHTS_H
#define VBAKE_KERNELS_TRANSPORT_LIGHTS_H

#include "kernels/transport/light_tree.h"
#include "kernels/transport/visibility.h"

#define VB_ONE_OVER_PI 0.31830989F
#define VB_LEAST_PROBABILITY \
  1e-12F  // an emitter that is picked less often is left to the path's ray

VB_BEGIN_KERNEL

typedef struct LightSample {
  Vec3 light;  // unshadowed, with the cosine at the receiver included
  Vec3 direction;
  float distance;
} LightSample;

VB_FUNCTION LightSample no_light(void) {
  const LightSample none = {grey(0.0F), grey(0.0F), 0.0F};
  return none;
}

VB_FUNCTION LightSample sample_sky_spots(const World* world, const LightPath* path, float pick) {
  uint low = 0;
  for (uint count = world->constants.sky_spots; count > 1; count -= count / 2) {
    if (world->sky_spots[low + count / 2 - 1].cdf <= pick) low += count / 2;
  }
  const Vec3 direction = load_vec3(world->sky_spots[low].direction);
  const float cosine = larger(dot(path->normal, direction), 0.0F);
  const LightSample sample = {load_vec3(world->sky_spots[low].light) * cosine, direction, VB_FAR};
  return sample;
}

// A lamp's unshadowed light, with the range and cone falloff of KHR_lights_punctual.
VB_FUNCTION LightSample light_of_lamp(VB_GLOBAL const Lamp* lamp, const LightPath* path) {
  LightSample sample = {load_vec3(lamp->light), load_vec3(lamp->position), VB_FAR};
  if (lamp->distant == 0) {
    const Vec3 offset = sample.direction - path->origin;
    const float squared = larger(dot(offset, offset), VB_MIN_SQUARED_DISTANCE);
    const float distance = square_root(squared);
    const float reach = distance / lamp->range;
    sample.direction = offset * (1.0F / distance);
    // A lamp may lie exactly on a surface.
    sample.distance =
        distance - 2.0F * offset_for(max_component(magnitudes(load_vec3(lamp->position))), offset);
    const float cone = saturate(lamp->cone_offset -
                                lamp->cone_scale * dot(sample.direction, load_vec3(lamp->axis)));
    sample.light =
        sample.light * (cone * cone * saturate(1.0F - reach * reach * reach * reach) / squared);
  }
  sample.light = sample.light * larger(dot(path->normal, sample.direction), 0.0F);
  return sample;
}

// Adds a lamp's light to `sum`. Returns it if that passes `threshold`, and otherwise `picked`.
VB_FUNCTION LightSample offer_lamp(LightSample lamp, float threshold, float* sum,
                                   LightSample picked) {
  const bool was_short = *sum <= threshold;
  *sum += max_component(lamp.light);
  const bool is_picked = was_short != (*sum <= threshold);
  const LightSample sample = {choose(is_picked, lamp.light, picked.light),
                              choose(is_picked, lamp.direction, picked.direction),
                              is_picked ? lamp.distance : picked.distance};
  return sample;
}

// Divides the light of a lamp by the probability that it was picked with.
VB_FUNCTION Vec3 weigh_picked_lamp(Vec3 light, float total) {
  return light * (total / larger(max_component(light), 1e-20F * total + 1e-37F));
}

// Samples one lamp of the group, in proportion to its unshadowed light.
VB_FUNCTION LightSample sample_lamps(const World* world, VB_GLOBAL const LightGroup* group,
                                     const LightPath* path, float pick) {
  VB_GLOBAL const Lamp* lamps = &world->lamps[group->first_lamp];
  if (group->lamps == 1) return light_of_lamp(lamps, path);
  float total = 0.0F;
  for (uint i = 0; i < group->lamps; ++i)
    total += max_component(light_of_lamp(&lamps[i], path).light);
  float sum = 0.0F;
  LightSample sample = no_light();
  for (uint i = 0; i < group->lamps && sum <= pick * total; ++i)
    sample = offer_lamp(light_of_lamp(&lamps[i], path), pick * total, &sum, sample);
  sample.light = weigh_picked_lamp(sample.light, total);
  return sample;
}

// The solid-angle pdf of the path's own ray for `direction`, with the rays that make_ray mirrors.
VB_FUNCTION float direction_pdf(const LightPath* path, Vec3 direction) {
  const float face_cosine = dot(direction, path->face_normal);
  const Vec3 mirrored = direction - path->face_normal * (2.0F * face_cosine);
  const float cosines =
      larger(dot(direction, path->normal), 0.0F) + larger(dot(mirrored, path->normal), 0.0F);
  return face_cosine > 0.0F ? cosines * VB_ONE_OVER_PI : 0.0F;
}

enum ShapeFlag {
  kShinesOnPath = 1,  // it is in the path's level of detail
  kCanBeHit = 2,      // by the path's own ray
  kOnWheel = 4
};

// An emitting triangle as a path sees it: rotated, if it is on the path's wheel.
typedef struct EmitterShape {
  Vec3 corner;
  Vec3 edges[2];
  Vec3 normal;
  uint flags;
} EmitterShape;

VB_FUNCTION EmitterShape shape_of_emitter(const World* world, const LightPath* path,
                                          VB_GLOBAL const Triangle* triangle) {
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  const Vec3 corner = corner_of(world, triangle, 0);
  EmitterShape shape = {
      corner,
      {corner_of(world, triangle, 1) - corner, corner_of(world, triangle, 2) - corner},
      face_normal_of(world, path, triangle),
      surface->wheel != 0 ? (uint)kOnWheel : 0U};
  if (spins_with(world, path, triangle)) {
    shape.corner = spin_point(world, path, corner, 1.0F);
    shape.edges[0] = spin_vector(world, path, shape.edges[0], 1.0F);
    shape.edges[1] = spin_vector(world, path, shape.edges[1], 1.0F);
  }
  if (path->mask == VB_MASK_NOTHING || (surface->levels & path->mask & VB_MASK_LEVELS) != 0)
    shape.flags |= kShinesOnPath;
  if (path->mask != VB_MASK_NOTHING && surface->casting == kCastsSolid) shape.flags |= kCanBeHit;
  return shape;
}

// 1 if the shape has the flag, and otherwise 0.
VB_FUNCTION float share_of_flag(const EmitterShape* shape, uint flag) {
  return (float)(int)((shape->flags & flag) / flag);
}

// direction_pdf divided by the solid-angle pdf of picking the shape, and a point on it by area.
VB_FUNCTION float pdf_ratio(const LightPath* path, const EmitterShape* shape, float probability,
                            Vec3 direction, float distance) {
  const float seen_area = 0.5F * magnitude(dot(cross(shape->edges[0], shape->edges[1]), direction));
  return smaller(direction_pdf(path, direction) * seen_area /
                     (larger(distance * distance, VB_MIN_SQUARED_DISTANCE) *
                      larger(probability, VB_LEAST_PROBABILITY)),
                 1e9F);
}

// Samples the point `at` of a shape that emits 1. The path's own ray can hit a solid emitter too,
// so the two are combined by MIS with the power heuristic.
VB_FUNCTION LightSample sample_shape(const LightPath* path, const EmitterShape* shape,
                                     float probability, Vec3 at) {
  const Vec3 point = shape->corner + shape->edges[0] * at.y + shape->edges[1] * at.z;
  const Vec3 offset = point - path->origin;
  const float distance = square_root(larger(dot(offset, offset), 1e-20F));
  const Vec3 direction = offset * (1.0F / distance);
  const float counts =
      probability >= VB_LEAST_PROBABILITY ? share_of_flag(shape, kShinesOnPath) : 0.0F;
  const float ratio = pdf_ratio(path, shape, probability, direction, distance) * counts;
  // The shadow ray stops as far from the triangle's plane as any ray starts from its own.
  const Vec3 axes = magnitudes(shape->normal) + grey(share_of_flag(shape, kOnWheel));
  const float clearance = offset_for(dot(axes, magnitudes(point)), shape->edges[0]) /
                          magnitude(dot(shape->normal, direction));
  const LightSample sample = {
      grey(ratio / (1.0F + share_of_flag(shape, kCanBeHit) * ratio * ratio)), direction,
      larger(distance * 0.99999F - clearance, 0.0F)};
  return sample;
}

// The emission of a solid emitter that the path's own ray has hit, times that ray's MIS weight.
VB_FUNCTION Vec3 mis_weighted_emission(const World* world, const LightPath* path, const Ray* ray,
                                       const Hit* hit) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[hit->triangle];
  const Vec3 emission = emission_at(world, triangle, barycentrics_of_hit(hit));
  const uint emitter = triangle->emitter;
  if (emitter == VB_NONE || max_component(emission) == 0.0F) return emission;
  VB_GLOBAL const LightGroup* group = &world->groups[world->surfaces[triangle->surface].group];
  const TreeWalk walk = walk_light_tree(world, group, path, 0.0F, emitter);
  const float probability = probability_of_walk(&walk);
  if (!(probability >= VB_LEAST_PROBABILITY)) return emission;
  const EmitterShape shape = shape_of_emitter(world, path, triangle);
  const float ratio = pdf_ratio(path, &shape, probability, ray->direction, hit->distance);
  return emission * (ratio * ratio / (1.0F + ratio * ratio));
}

VB_END_KERNEL

#endif
