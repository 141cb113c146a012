// One ray's steps through a SimdTree: opening a node, testing a leaf, and taking a hit. They have
// almost no branch that depends on the ray. Highway includes this file once for each instruction
// set.
#if defined(VBAKE_KERNELS_BVH_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VBAKE_KERNELS_BVH_STEPS_INL_H
#undef VBAKE_KERNELS_BVH_STEPS_INL_H
#else
#define VBAKE_KERNELS_BVH_STEPS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "kernels/bvh/simd_tree.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::kernel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr size_t kWidth = HWY_MAX_BYTES / sizeof(float);
using Tree = SimdTree<kWidth>;
using Node = SimdNode<kWidth>;
using Leaf = SimdLeaf;
inline constexpr hn::FixedTag<float, kWidth> kFloats;
inline constexpr hn::FixedTag<float, kLeafWidth> kLeafFloats;
inline constexpr hn::FixedTag<int32_t, kWidth> kInts;

inline constexpr float kLeastSlope = 1e-18F;  // keeps every product finite

// Moves the chosen lanes of any vector to its front. Without AVX-512, Highway's Compress builds its
// table anew in each call.
class Compressor {
 public:
  using Mask = hn::Mask<std::remove_const_t<decltype(kInts)>>;

#if HWY_TARGET == HWY_AVX3
  explicit Compressor(Mask chosen) : chosen_(chosen) {}

  uint count() const { return static_cast<uint>(hn::CountTrue(kInts, chosen_)); }

  template <class D>
  hn::Vec<D> operator()(hn::Vec<D> values, D d) const {
    return hn::Compress(values, hn::RebindMask(d, chosen_));
  }

 private:
  Mask chosen_;
#else
  explicit Compressor(Mask chosen) { hn::StoreMaskBits(kInts, chosen, &chosen_); }

  uint count() const { return static_cast<uint>(std::popcount(chosen_)); }

  template <class D>
  hn::Vec<D> operator()(hn::Vec<D> values, D d) const {
    return hn::TableLookupLanes(values, hn::SetTableIndices(d, kLanes[chosen_].data()));
  }

 private:
  alignas(64) static constexpr auto kLanes = [] {
    std::array<std::array<int32_t, kWidth>, 1 << kWidth> table{};
    for (uint chosen = 0; chosen < table.size(); ++chosen) {
      for (uint left = chosen, place = 0; left != 0; left &= left - 1)
        table[chosen][place++] = std::countr_zero(left);
    }
    return table;
  }();

  uint8_t chosen_ = 0;
#endif
};

// What the steps need of each ray, and its nearest hit so far.
template <size_t kCount>
struct alignas(64) Walks {
  // For boxes, by axis. An origin is padded, and scaled by the inverse.
  float inverse[3][kCount];
  float near_origin[3][kCount];
  float far_origin[3][kCount];
  uint near_plane[3][kCount];  // in bytes from the node's start
  uint order_shift[kCount];
  // For triangles, with the axes turned so that the ray runs most nearly along the last one.
  uint axis[3][kCount];  // in bytes from the leaf's start
  float origin[3][kCount];
  float direction[3][kCount];
  float shear[2][kCount];

  float start[kCount];
  float end[kCount];
  uint mask[kCount];
  uint triangle[kCount];
  float weights[3][kCount];  // the hit's barycentrics, times some factor

  HWY_INLINE void begin(size_t i, const Ray& ray) {
    const Vec3 o = ray.origin;
    const Vec3 d = ray.direction;
    const float padding =
        kBoxPadding * larger(magnitude(o.x), larger(magnitude(o.y), magnitude(o.z)));
    order_shift[i] = begin_axis(i, 0, o.x, d.x, padding) + begin_axis(i, 1, o.y, d.y, padding) +
                     begin_axis(i, 2, o.z, d.z, padding);

    const bool along_x = magnitude(d.x) > larger(magnitude(d.y), magnitude(d.z));
    const bool along_y = magnitude(d.y) > magnitude(d.z);
    const auto turn = [&]<class T>(T x, T y, T z, T(&to)[3][kCount]) HWY_ATTR {
      to[0][i] = along_x ? y : (along_y ? z : x);
      to[1][i] = along_x ? z : (along_y ? x : y);
      to[2][i] = along_x ? x : (along_y ? y : z);
    };
    constexpr uint kAxisBytes = sizeof(Leaf::Axis);
    turn(0U, kAxisBytes, 2 * kAxisBytes, axis);
    turn(o.x, o.y, o.z, origin);
    turn(d.x, d.y, d.z, direction);
    shear[0][i] = direction[0][i] / direction[2][i];
    shear[1][i] = direction[1][i] / direction[2][i];

    start[i] = ray.start;
    end[i] = ray.end;
    mask[i] = ray.mask;
    triangle[i] = VB_NONE;
    weights[0][i] = 1;
    weights[1][i] = weights[2][i] = 0;
  }

  HWY_INLINE Hit hit_of(size_t i) const {
    const float scale = 1 / (weights[0][i] + weights[1][i] + weights[2][i]);
    return {triangle[i], end[i], weights[1][i] * scale, weights[2][i] * scale};
  }

 private:
  // Returns the axis's share of order_shift.
  HWY_INLINE uint begin_axis(size_t i, uint a, float from, float along, float padding) {
    constexpr uint kPlaneBytes = kWidth * sizeof(float);
    const bool backwards = along < 0;
    const float slowness = 1 / larger(magnitude(along), kLeastSlope);
    const float ahead = backwards ? -from : from;
    inverse[a][i] = backwards ? -slowness : slowness;
    near_origin[a][i] = (ahead + padding) * slowness;
    far_origin[a][i] = (ahead - padding) * slowness;
    near_plane[a][i] = (2 * a + (backwards ? 1 : 0)) * kPlaneBytes;
    return backwards ? kOrderBits << a : 0;
  }
};

// The children that rays have still to visit, and where each ray enters them. Every ray's stack
// starts with kNoChild, and has room for a whole vector above its highest entry.
struct Stacks {
  TreeChild* children;
  float* entries;

  static size_t size_for(const Tree& tree) {
    return (tree.most_pending + kWidth + 16) / 16 * 16 | 16;
  }
};

template <class D>
HWY_INLINE auto load_at(D d, const void* base, size_t bytes) {
  return hn::Load(d, reinterpret_cast<const float*>(static_cast<const char*>(base) + bytes));
}

using NodeFloats = hn::Vec<std::remove_const_t<decltype(kFloats)>>;

// Narrows the stretch of the ray that lies in each child.
template <class State>
HWY_INLINE void clip_to_turned_boxes(const TurnedBoxes<kWidth>& boxes, const State& walks, size_t i,
                                     NodeFloats& entry, NodeFloats& exit) {
  const auto padding =
      hn::Set(kFloats, kTurnedBoxPadding * max_component(vec3(magnitude(walks.origin[0][i]),
                                                              magnitude(walks.origin[1][i]),
                                                              magnitude(walks.origin[2][i]))));
  for (size_t own = 0; own < 3; ++own) {
    auto from = hn::Zero(kFloats);
    auto along = hn::Zero(kFloats);
    for (size_t a = 0; a < 3; ++a) {
      const auto axis = hn::Load(kFloats, boxes.axes[walks.axis[a][i] / sizeof(Leaf::Axis)][own]);
      from = hn::MulAdd(axis, hn::Set(kFloats, walks.origin[a][i]), from);
      along = hn::MulAdd(axis, hn::Set(kFloats, walks.direction[a][i]), along);
    }
    const auto inverse = hn::CopySignToAbs(
        hn::Set(kFloats, 1) / hn::Max(hn::Abs(along), hn::Set(kFloats, kLeastSlope)), along);
    const auto to_low = (hn::Load(kFloats, boxes.low[own]) - padding - from) * inverse;
    const auto to_high = (hn::Load(kFloats, boxes.high[own]) + padding - from) * inverse;
    entry = hn::Max(entry, hn::Min(to_low, to_high));
    exit = hn::Min(exit, hn::Max(to_low, to_high));
  }
}

// Pushes the children that the ray enters, with the nearest on top. Returns the stack's new height.
template <Query kQuery, class State>
HWY_INLINE uint open_node(const Tree& tree, const Node* nodes, TreeChild child, const State& walks,
                          size_t i, Stacks stacks, uint height) {
  const auto index = static_cast<uint>(child & ~kHasTurnedBoxes);
  const Node& node = nodes[index];
  auto entry = hn::Set(kFloats, walks.start[i]);
  auto exit = hn::Set(kFloats, walks.end[i]);
  for (size_t a = 0; a < 3; ++a) {
    const auto inverse = hn::Set(kFloats, walks.inverse[a][i]);
    const size_t near = walks.near_plane[a][i];
    entry = hn::Max(entry, hn::MulSub(load_at(kFloats, &node, near), inverse,
                                      hn::Set(kFloats, walks.near_origin[a][i])));
    exit = hn::Min(exit, hn::MulSub(load_at(kFloats, &node, near ^ sizeof node.planes[0][0]),
                                    inverse, hn::Set(kFloats, walks.far_origin[a][i])));
  }
  if (HWY_UNLIKELY(child >= kHasTurnedBoxes))
    clip_to_turned_boxes(*tree.turned_boxes[index], walks, i, entry, exit);
  const auto children = hn::Load(kInts, node.children);
  if constexpr (kQuery == Query::kAny) {
    const Compressor entered(hn::RebindMask(kInts, entry <= exit));
    hn::StoreU(entered(children, kInts), kInts, stacks.children + height);
    return height + entered.count();
  } else {
    const hn::RebindToUnsigned<decltype(kInts)> bits;
    const auto order =
        hn::BitCast(kInts, (hn::Load(bits, node.order) >> hn::Set(bits, walks.order_shift[i])) &
                               hn::Set(bits, kWidth - 1));
    const auto depths = hn::TableLookupLanes(exit - entry, hn::IndicesFromVec(kFloats, order));
    const Compressor entered(hn::RebindMask(kInts, depths >= hn::Zero(kFloats)));
    const auto lanes = entered(order, kInts);
    hn::StoreU(hn::TableLookupLanes(children, hn::IndicesFromVec(kInts, lanes)), kInts,
               stacks.children + height);
    hn::StoreU(hn::TableLookupLanes(entry, hn::IndicesFromVec(kFloats, lanes)), kFloats,
               stacks.entries + height);
    return height + entered.count();
  }
}

struct alignas(64) LeafHits {
  float distances[kLeafWidth];  // infinite for a miss
  float weights[3][kLeafWidth];
};

// The watertight test of Woop, Benthin and Wald 2013. Two triangles must round their shared edge
// alike, so its products are not fused. The distance comes from the triangle's plane, since a
// sliver's barycentrics are too coarse. Returns whether any triangle is hit.
template <class State>
HWY_INLINE bool test_leaf(const Leaf& leaf, const State& walks, size_t i, LeafHits& hits) {
  const auto d = kLeafFloats;
  using Floats = hn::Vec<decltype(d)>;
  Floats corners[3][3];  // by axis, from the ray's origin
  Floats height;
  Floats descent;
  for (size_t a = 0; a < 3; ++a) {
    const size_t axis = walks.axis[a][i];
    for (size_t c = 0; c < 3; ++c)
      corners[a][c] = load_at(d, &leaf, axis + c * sizeof(Floats)) - hn::Set(d, walks.origin[a][i]);
    const Floats normal = load_at(d, &leaf, axis + offsetof(Leaf::Axis, normal));
    const Floats along = hn::Set(d, walks.direction[a][i]);
    height = a == 0 ? corners[a][0] * normal : hn::MulAdd(corners[a][0], normal, height);
    descent = a == 0 ? along * normal : hn::MulAdd(along, normal, descent);
  }
  for (size_t a = 0; a < 2; ++a) {
    for (size_t c = 0; c < 3; ++c)
      corners[a][c] = hn::NegMulAdd(hn::Set(d, walks.shear[a][i]), corners[2][c], corners[a][c]);
  }
  const auto& [x, y, z] = corners;
  const Floats weights[3] = {x[2] * y[1] - y[2] * x[1], x[0] * y[2] - y[0] * x[2],
                             x[1] * y[0] - y[1] * x[0]};
  const Floats distance = height / descent;
  // Both hold where all the weights are zero, which is no hit.
  const auto inside = hn::Xor(hn::Min(weights[0], hn::Min(weights[1], weights[2])) >= hn::Zero(d),
                              hn::Max(weights[0], hn::Max(weights[1], weights[2])) <= hn::Zero(d));
  const auto hit = hn::And(inside, hn::And(distance >= hn::Set(d, walks.start[i]),
                                           distance <= hn::Set(d, walks.end[i])));
  hn::Store(hn::IfThenElse(hit, distance, hn::Set(d, HUGE_VALF)), d, hits.distances);
  for (size_t c = 0; c < 3; ++c) hn::Store(weights[c], d, hits.weights[c]);
  return !hn::AllFalse(d, hit);
}

// Turns the hits on triangles that are not wanted into misses, and returns whether any is left.
template <class IsWanted>
bool keep_hits(const Leaf& leaf, LeafHits& hits, const IsWanted& is_wanted) {
  bool is_any_left = false;
  for (size_t lane = 0; lane < kLeafWidth; ++lane) {
    if (hits.distances[lane] == HUGE_VALF) continue;
    if (is_wanted(leaf.triangles[lane])) {
      is_any_left = true;
    } else {
      hits.distances[lane] = HUGE_VALF;
    }
  }
  return is_any_left;
}

// Drops the children that the ray enters beyond `end`, and returns the stack's new height.
HWY_INLINE uint drop_beyond(float end, Stacks stacks, uint bottom, uint height) {
  uint kept = bottom;
  for (uint first = bottom; first < height; first += kWidth) {
    const auto entries = hn::Load(kFloats, stacks.entries + first);
    const auto children = hn::Load(kInts, stacks.children + first);
    const Compressor keep(hn::RebindMask(
        kInts, hn::And(entries <= hn::Set(kFloats, end), hn::FirstN(kFloats, height - first))));
    hn::StoreU(keep(entries, kFloats), kFloats, stacks.entries + kept);
    hn::StoreU(keep(children, kInts), kInts, stacks.children + kept);
    kept += keep.count();
  }
  return kept;
}

// Among hits at one distance the lowest triangle wins, whichever leaf comes first.
// Returns the stack's new height.
template <Query kQuery, class State>
HWY_INLINE uint take_hit(const Tree& tree, const Leaf& leaf, LeafHits& hits, State& walks, size_t i,
                         Stacks stacks, uint bottom, uint height) {
  const auto matches = [&](uint t) { return tree.masks.matches(t, walks.mask[i]); };
  if (!tree.masks.matches_all() && !keep_hits(leaf, hits, matches)) return height;
  if constexpr (kQuery == Query::kAny) {
    walks.triangle[i] = leaf.triangles[0];
    walks.end[i] = 0;
    return bottom + 1;
  } else {
    const auto distances = hn::Load(kLeafFloats, hits.distances);
    const auto nearest = hn::MinOfLanes(kLeafFloats, distances);
    const size_t lane = hn::FindKnownFirstTrue(kLeafFloats, distances == nearest);
    const float end = hn::GetLane(nearest);
    if (end == walks.end[i] && leaf.triangles[lane] > walks.triangle[i]) return height;
    walks.end[i] = end;
    walks.triangle[i] = leaf.triangles[lane];
    for (size_t c = 0; c < 3; ++c) walks.weights[c][i] = hits.weights[c][lane];
    return drop_beyond(end, stacks, bottom, height);
  }
}

}  // namespace vbake::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
