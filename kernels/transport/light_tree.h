// Picks one of a group's emitters by walking down its light tree (after Conty and Kulla 2018). Near
// the path, a step weighs each child by its importance; further off, by its power alone. A step has
// no branches, and its loops over the children are SIMD on a CPU.
//
// A step goes towards `emitter` or, if that is VB_NONE, by the walk's pick.
#ifndef VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H
#define VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H

#include "kernels/transport/path.h"

VB_BEGIN_KERNEL

typedef struct TreeWalk {
  uint node;     // VB_NONE once the walk has ended
  uint first;    // the first emitter below it
  uint is_near;  // whether a step by importance is due
  float power;   // of the emitters below it
  float pick;    // from 0 to 1 while it is near, and then from 0 to `power`
  float probability;
} TreeWalk;

VB_FUNCTION TreeWalk begin_walk(VB_GLOBAL const LightGroup* group, float pick) {
  const TreeWalk walk = {group->root, group->first_emitter, 1, 0.0F, pick, 1.0F};
  return walk;
}

// x to the power of -3/2 within 7%, since a float's bits are nearly its logarithm.
VB_FUNCTION float rough_inverse_cube(float squared) {
  const uint bits = bits_of_float(smaller(squared, 1e24F));
  return float_of_bits(0x9EB10000U - bits - (bits >> 1));
}

VB_FUNCTION uint lane_of_emitter(VB_GLOBAL const EmitterNode* node, uint emitter) {
  uint before = 0;
  VB_SIMD_LOOP
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c) before += node->first[c] <= emitter ? 1 : 0;
  return lane_of_rank(before - 1);
}

VB_FUNCTION void move_to_child(VB_GLOBAL const EmitterNode* node, uint lane, TreeWalk* walk) {
  walk->node = node->node[lane];
  walk->first = node->first[lane];
  walk->power = node->power[lane];
}

// `sums` has the children's weights from 16 on, and gets the sums of their pairs from 8 on, and so
// on up to the total at 1.
VB_FUNCTION void sum_in_pairs(float* sums) {
  VB_SIMD_LOOP
  for (uint c = 0; c < 8; ++c) sums[8 + c] = sums[16 + c] + sums[24 + c];
  VB_SIMD_LOOP
  for (uint c = 0; c < 4; ++c) sums[4 + c] = sums[8 + c] + sums[12 + c];
  sums[2] = sums[4] + sums[6];
  sums[3] = sums[5] + sums[7];
  sums[1] = sums[2] + sums[3];
}

// Returns the lane that `place` falls in, and leaves in it what is left over.
VB_FUNCTION uint find_place(const float* sums, float* place) {
  uint lane = 0;
  for (uint half_size = 1; half_size < VB_LIGHT_TREE_WIDTH; half_size *= 2) {
    const uint first = bits_of_float(sums[2 * half_size + lane]);
    // Floats that are not negative compare as their bits do, and masks leave no branch to guess.
    const uint turn = bits_of_float(*place) >= first ? ~0U : 0U;
    *place -= float_of_bits(first & turn);
    lane += half_size & turn;
  }
  return lane;
}

VB_FUNCTION void step_by_importance(const World* world, const LightPath* path, uint emitter,
                                    TreeWalk* walk) {
  VB_GLOBAL const EmitterNode* node = &world->emitter_nodes[walk->node];
  const Vec3 origin = path->origin;
  const Vec3 normal = path->face_normal;
  float sums[2 * VB_LIGHT_TREE_WIDTH];
  uint is_near[VB_LIGHT_TREE_WIDTH];
  VB_SIMD_LOOP
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c) {
    const Vec3 offset = vec3(node->centre[0][c], node->centre[1][c], node->centre[2][c]) - origin;
    const float radius = node->radius[c];
    const float height = dot(offset, normal);
    const float squared = larger(dot(offset, offset), radius * radius);
    // Zero only if the emitters all lie behind the path's face.
    sums[VB_LIGHT_TREE_WIDTH + c] =
        node->power[c] * larger(height + radius, 0.0F) * rough_inverse_cube(squared);
    // A child that the path's horizon cuts is near until it gives next to no light.
    const float reach = (height > radius ? 2.0F : 4.0F) * radius;
    is_near[c] = squared > reach * reach ? 0 : 1;
  }
  sum_in_pairs(sums);
  float place = walk->pick * sums[1];
  const uint lane = emitter == VB_NONE ? find_place(sums, &place) : lane_of_emitter(node, emitter);
  const float weight = sums[VB_LIGHT_TREE_WIDTH + lane];
  move_to_child(node, lane, walk);
  walk->node |= weight > 0.0F ? 0U : VB_NONE;
  walk->is_near = is_near[lane] & (walk->node != VB_NONE ? 1U : 0U);
  walk->pick = smaller(place / larger(weight, 1e-37F), 0.99999994F);
  walk->probability *= weight / larger(sums[1], 1e-37F);
}

// From here on, the probability is for a unit of power.
VB_FUNCTION void begin_steps_by_power(TreeWalk* walk) {
  walk->pick *= walk->power;
  walk->probability /= larger(walk->power, 1e-37F);
}

VB_FUNCTION void step_by_power(const World* world, uint emitter, TreeWalk* walk) {
  VB_GLOBAL const EmitterNode* node = &world->emitter_nodes[walk->node];
  const float place = walk->pick;
  uint before = 0;
  VB_SIMD_LOOP
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c) before += node->power_before[c] <= place ? 1 : 0;
  const uint lane = emitter == VB_NONE ? lane_of_rank(before - 1) : lane_of_emitter(node, emitter);
  walk->pick = larger(place - node->power_before[lane], 0.0F);
  move_to_child(node, lane, walk);
}

// The probability of picking the emitter that the walk has ended at.
VB_FUNCTION float probability_of_walk(const TreeWalk* walk) {
  return walk->probability * walk->power;
}

VB_FUNCTION TreeWalk walk_light_tree(const World* world, VB_GLOBAL const LightGroup* group,
                                     const LightPath* path, float pick, uint emitter) {
  TreeWalk walk = begin_walk(group, pick);
  while (walk.is_near != 0) step_by_importance(world, path, emitter, &walk);
  begin_steps_by_power(&walk);
  while (walk.node != VB_NONE) step_by_power(world, emitter, &walk);
  return walk;
}

VB_END_KERNEL

#endif
