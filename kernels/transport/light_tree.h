// Picks one of a group's emitters by walking down its light tree (after Conty and Kulla 2018). Near
// the path, a step weighs each child by its importance; further off, by its power alone. A step has
// no branches, and its loops over the children are SIMD on a CPU.
//
// A step goes towards `emitter` or, if that is VB_NONE, by the walk's pick.
#ifndef VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H
#define VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H

#include "kernels/transport/path.h"

VB_BEGIN_KERNEL

// The barycentrics of a point in the emitter, by two numbers from 0 to 1.
VB_FUNCTION Vec3 point_of_emitter(Emitter emitter, float a, float b) {
  const float size = 1.0F / (float)emitter.cells;
  return sample_triangle(((float)emitter.cell[0] + a) * size, ((float)emitter.cell[1] + b) * size);
}

// The number of pieces that the emitter's triangle has.
VB_FUNCTION float pieces_of(Emitter emitter) { return (float)(emitter.cells * emitter.cells); }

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
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c)  // NOLINT(modernize-loop-convert): C
    before += node->first[c] <= emitter ? 1 : 0;
  return lane_of_rank(before - 1);
}

VB_FUNCTION void move_to_child(VB_GLOBAL const EmitterNode* node, uint lane, TreeWalk* walk) {
  walk->node = node->node[lane];
  walk->first = node->first[lane];
  walk->power = node->power[lane];
}

// A node's children as a path sees them, in a row of floats. Their weights lie from 16 on, the sums
// of their pairs from 8 on, and so on up to the total at 1. Last comes 1 for each one that is near.
#define VB_WEIGHTS_SIZE (3 * VB_LIGHT_TREE_WIDTH)

VB_FUNCTION void sum_in_pairs(float* sums) {
  VB_SIMD_LOOP
  for (uint c = 0; c < 8; ++c) sums[8 + c] = sums[16 + c] + sums[24 + c];
  VB_SIMD_LOOP
  for (uint c = 0; c < 4; ++c) sums[4 + c] = sums[8 + c] + sums[12 + c];
  sums[2] = sums[4] + sums[6];
  sums[3] = sums[5] + sums[7];
  sums[1] = sums[2] + sums[3];
}

VB_FUNCTION void weigh_children(VB_GLOBAL const EmitterNode* node, const LightPath* path,
                                float* weights) {
  const Vec3 origin = path->origin;
  const Vec3 normal = path->face_normal;
  VB_SIMD_LOOP
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c) {
    // In scalars, since OpenCL's own vectors would keep this loop from being vectorised.
    const float x = node->centre[0][c] - origin.x;
    const float y = node->centre[1][c] - origin.y;
    const float z = node->centre[2][c] - origin.z;
    const float radius = node->radius[c];
    const float height = x * normal.x + y * normal.y + z * normal.z;
    const float squared = larger(x * x + y * y + z * z, radius * radius);
    // Zero only if the emitters all lie behind the path's face.
    weights[VB_LIGHT_TREE_WIDTH + c] =
        node->power[c] * larger(height + radius, 0.0F) * rough_inverse_cube(squared);
    // A child that the path's horizon cuts is near until it gives next to no light.
    const float reach = (height > radius ? 2.0F : 4.0F) * radius;
    weights[2 * VB_LIGHT_TREE_WIDTH + c] = squared > reach * reach ? 0.0F : 1.0F;
  }
  sum_in_pairs(weights);
}

// Takes the first or the second of two sums, by `place`. `at` is the index of the first.
VB_FUNCTION int pick_of_two(const float* weights, int at, int to_second, float* place) {
  const float first = weights[at];
  const bool is_second = *place >= first;
  *place -= is_second ? first : 0.0F;
  return is_second ? to_second : 0;
}

// Picks a child by the weights from index `row` on, and makes the pick ready for the next step.
VB_FUNCTION uint pick_lane(const float* weights, int row, float* pick) {
  float place = *pick * weights[row + 1];
  int lane = pick_of_two(weights, row + 2, 1, &place);
  lane += pick_of_two(weights, row + 4 + lane, 2, &place);
  lane += pick_of_two(weights, row + 8 + lane, 4, &place);
  lane += pick_of_two(weights, row + 16 + lane, 8, &place);
  *pick = smaller(place / larger(weights[row + 16 + lane], 1e-37F), 0.99999994F);
  return (uint)lane;
}

VB_FUNCTION void move_by_importance(const World* world, const float* weights, uint lane,
                                    TreeWalk* walk) {
  const float weight = weights[VB_LIGHT_TREE_WIDTH + lane];
  move_to_child(&world->emitter_nodes[walk->node], lane, walk);
  walk->node |= weight > 0.0F ? 0U : VB_NONE;
  walk->is_near =
      (uint)(int)weights[2 * VB_LIGHT_TREE_WIDTH + lane] & (walk->node != VB_NONE ? 1U : 0U);
  walk->probability *= weight / larger(weights[1], 1e-37F);
}

VB_FUNCTION void step_by_importance(const World* world, const LightPath* path, uint emitter,
                                    TreeWalk* walk) {
  VB_GLOBAL const EmitterNode* node = &world->emitter_nodes[walk->node];
  float weights[VB_WEIGHTS_SIZE];
  weigh_children(node, path, weights);
  const uint lane =
      emitter == VB_NONE ? pick_lane(weights, 0, &walk->pick) : lane_of_emitter(node, emitter);
  move_by_importance(world, weights, lane, walk);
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
  for (uint c = 0; c < VB_LIGHT_TREE_WIDTH; ++c)  // NOLINT(modernize-loop-convert): C
    before += node->power_before[c] <= place ? 1 : 0;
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
