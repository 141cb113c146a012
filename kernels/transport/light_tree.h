// Picks one of a group's emitters by walking down its light tree (after Conty and Kulla 2018). Near
// the path, a step weighs each child by its importance; further off, by its power alone. The steps
// have no branches, so that many walks can take them side by side.
#ifndef VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H
#define VBAKE_KERNELS_TRANSPORT_LIGHT_TREE_H

#include "kernels/transport/path.h"

VB_BEGIN_KERNEL

typedef struct TreeWalk {
  uint node;
  uint first;     // the node's first emitter
  uint emitters;  // the node's, or 1 once the walk has found that no light can reach the path
  uint is_near;   // whether a step by importance is due
  float power;    // the node's
  float pick;
  float probability;
} TreeWalk;

// Reads by the word, with a 32-bit index, which is what SIMD gathers can do.
VB_FUNCTION EmitterNode read_node(const World* world, uint index) {
  VB_GLOBAL const float* floats = (VB_GLOBAL const float*)world->emitter_nodes;
  VB_GLOBAL const uint* counts = (VB_GLOBAL const uint*)world->emitter_nodes;
  const int word = (int)(index * (uint)(sizeof(EmitterNode) / sizeof(float)));
  const EmitterNode node = {{floats[word], floats[word + 1], floats[word + 2]},
                            floats[word + 3],
                            floats[word + 4],
                            counts[word + 5]};
  return node;
}

// A node as a path sees it.
typedef struct NodeView {
  float importance;  // estimates its light; zero only if its emitters all lie behind the face
  uint is_near;      // 0 if their power alone tells its emitters apart
} NodeView;

VB_FUNCTION NodeView view_node(const EmitterNode* node, const LightPath* path) {
  const Vec3 offset = vec3(node->centre[0], node->centre[1], node->centre[2]) - path->origin;
  const float height = dot(offset, path->face_normal);
  const float squared = larger(dot(offset, offset), node->radius * node->radius);
  // A node that the path's horizon cuts is near until it gives next to no light.
  const float reach = (height > node->radius ? 2.0F : 4.0F) * node->radius;
  const NodeView view = {
      node->power * larger(height + node->radius, 0.0F) / (squared * square_root(squared)),
      squared > reach * reach ? 0U : 1U};
  return view;
}

VB_FUNCTION TreeWalk begin_walk(const World* world, VB_GLOBAL const LightGroup* group,
                                const LightPath* path, float pick) {
  const EmitterNode root = read_node(world, group->root);
  const NodeView view = view_node(&root, path);

  const uint emitters = view.importance > 0.0F ? root.emitters : 1;
  const TreeWalk walk = {group->root,
                         group->first_emitter,
                         emitters,
                         emitters > 1 ? view.is_near : 0,
                         root.power,
                         pick,
                         view.importance > 0.0F ? 1.0F : 0.0F};
  return walk;
}

// Goes towards `emitter`, or by the walk's pick if that is VB_NONE. Does nothing unless it is near.
VB_FUNCTION void step_by_importance(const World* world, const LightPath* path, uint emitter,
                                    TreeWalk* walk) {
  const uint left_index = walk->node + walk->is_near;
  const EmitterNode left = read_node(world, left_index);
  const uint on_left = left.emitters * walk->is_near;
  const uint right_index = walk->node + 2 * on_left;
  const EmitterNode right = read_node(world, right_index);
  const NodeView left_view = view_node(&left, path);
  const NodeView right_view = view_node(&right, path);

  // A walk that is not near has itself on its right, and nothing on its left.
  const float left_weight = left_view.importance * (float)(int)walk->is_near;
  const float total = left_weight + right_view.importance;
  const float place = walk->pick * total;
  const bool goes_left = emitter == VB_NONE ? place < left_weight : emitter < walk->first + on_left;
  const float weight = goes_left ? left_weight : right_view.importance;
  const uint emitters = goes_left ? on_left : walk->emitters - on_left;
  const float pick = (goes_left ? place : place - left_weight) / larger(weight, 1e-37F);
  walk->node = goes_left ? left_index : right_index;
  walk->first += goes_left ? 0 : on_left;
  walk->emitters = weight > 0.0F ? emitters : 1;
  walk->is_near &= walk->emitters > 1 ? (goes_left ? left_view.is_near : right_view.is_near) : 0;
  walk->power = goes_left ? left.power : right.power;
  walk->pick = smaller(pick, 0.99999994F);
  walk->probability *= weight / larger(total, 1e-37F);
}

// From here on the pick is a share of the node's power, and the probability is for a unit of power.
VB_FUNCTION void begin_steps_by_power(TreeWalk* walk) {
  walk->pick *= walk->power;
  walk->probability /= walk->power;
}

// Does nothing at a leaf.
VB_FUNCTION void step_by_power(const World* world, uint emitter, TreeWalk* walk) {
  const uint is_inner = walk->emitters > 1 ? 1 : 0;
  const EmitterNode left = read_node(world, walk->node + is_inner);
  const uint on_left = left.emitters * is_inner;

  const uint turns =
      (emitter == VB_NONE ? walk->pick >= left.power : emitter >= walk->first + on_left) ? is_inner
                                                                                         : 0;
  walk->pick -= (float)(int)turns * left.power;
  walk->first += turns * on_left;
  walk->node += is_inner + turns * (2 * on_left - 1);
  walk->emitters = turns == is_inner ? walk->emitters - on_left : on_left;
}

// The probability of picking the emitter that a finished walk has reached.
VB_FUNCTION float probability_of_walk(const World* world, const TreeWalk* walk) {
  return walk->probability * world->emitter_nodes[walk->node].power;
}

VB_FUNCTION TreeWalk walk_light_tree(const World* world, VB_GLOBAL const LightGroup* group,
                                     const LightPath* path, float pick, uint emitter) {
  TreeWalk walk = begin_walk(world, group, path, pick);
  while (walk.is_near != 0) step_by_importance(world, path, emitter, &walk);
  begin_steps_by_power(&walk);
  while (walk.emitters > 1) step_by_power(world, emitter, &walk);
  return walk;
}

VB_END_KERNEL

#endif
