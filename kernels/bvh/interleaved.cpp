// A lone ray waits for each step's result, and the processor guesses wrong about once a step. So
// many rays are under way at once, and each round sorts them by the step that they take next. The
// steps of one kind then run back to back, and overlap.
#include <hwy/aligned_allocator.h>

#include <array>
#include <utility>

#include "kernels/bvh/tracer.h"
#include "kernels/prefetch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bvh/interleaved.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
#include "kernels/bvh/steps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::kernel::HWY_NAMESPACE {

constexpr uint kWalkers = 64;

// So many of a tree's first nodes stay in the cache, and prefetching them only costs time.
constexpr auto kTopNodes = static_cast<TreeChild>((size_t{8} << 20) / sizeof(Node));

alignas(64) constexpr std::array<int32_t, 16> kLaneNumbers{0, 1, 2,  3,  4,  5,  6,  7,
                                                           8, 9, 10, 11, 12, 13, 14, 15};

// The thread's memory for `size` entries of stacks.
Stacks borrow_stacks(size_t size) {
  thread_local size_t capacity = 0;
  thread_local hwy::AlignedFreeUniquePtr<TreeChild[]> children;
  thread_local hwy::AlignedFreeUniquePtr<float[]> entries;
  if (capacity < size) {
    capacity = 0;
    children = hwy::AllocateAligned<TreeChild>(size);
    entries = hwy::AllocateAligned<float>(size);
    if (!children || !entries) throw std::bad_alloc();
    capacity = size;
  }
  return {children.get(), entries.get()};
}

HWY_INLINE void begin_stack(Stacks stacks, uint bottom) {
  stacks.children[bottom] = kNoChild;
  stacks.entries[bottom] = -HUGE_VALF;
}

template <Query kQuery>
Hit walk_alone(const Tree& tree, const Ray& ray, uint skipped = VB_NONE) {
  Walks<1> walk;
  walk.begin(0, ray);
  const Stacks stacks = borrow_stacks(Stacks::size_for(tree));
  begin_stack(stacks, 0);
  uint height = 1;
  for (TreeChild child = tree.root(); child != kNoChild; child = stacks.children[--height]) {
    if (child >= 0) {
      height = open_node<kQuery>(tree, tree.nodes.get(), child, walk, 0, stacks, height);
    } else if (LeafHits hits; test_leaf(tree.leaves.get()[~child], walk, 0, hits)) {
      const Leaf& leaf = tree.leaves.get()[~child];
      if (skipped == VB_NONE || keep_hits(leaf, hits, [&](uint t) { return t != skipped; }))
        height = take_hit<kQuery>(tree, leaf, hits, walk, 0, stacks, 0, height);
    }
  }
  return walk.hit_of(0);
}

// A walker is a stack, and the ray that uses it. Those that are busy come first.
template <Query kQuery>
class Walkers {
 public:
  Walkers(const Tree& tree, Walks<VB_QUEUE_SIZE>& walks, uint rays)
      : tree_(tree),
        walks_(walks),
        stacks_(borrow_stacks(kWalkers * Stacks::size_for(tree))),
        root_(tree.root()),
        ray_count_(rays),
        busy_(std::min(rays, kWalkers)) {
    for (uint w = 0; w < kWalkers; ++w) {
      bottoms_[w] = w * static_cast<uint>(Stacks::size_for(tree));
      begin_stack(stacks_, bottoms_[w]);
      heights_[w] = bottoms_[w] + 1;
      if (w < busy_) take_ray(w);
    }
  }

  void run() {
    while (busy_ > 0) {
      sort_by_step();
      prefetch_children();
      open_nodes(at_top_nodes_);
      open_nodes(at_deep_nodes_);
      test_leaves();
      replace_finished();
    }
  }

 private:
  struct Steps {
    std::array<int32_t, kWalkers + kWidth> walkers;
    std::array<TreeChild, kWalkers + kWidth> children;
    size_t count;
  };

  HWY_INLINE void take_ray(uint walker) {
    rays_[walker] = next_ray_++;
    heights_[walker] = bottoms_[walker] + 2;
    stacks_.children[bottoms_[walker] + 1] = root_;
    // Rays in a queue start close together, and what blocked one often blocks the next.
    if (kQuery == Query::kAny && last_blocker_ != kNoChild)
      stacks_.children[heights_[walker]++] = last_blocker_;
  }

  // Pops each walker's next child.
  HWY_INLINE void sort_by_step() {
    size_t top_nodes = 0;
    size_t deep_nodes = 0;
    size_t leaves = 0;
    size_t finished = 0;
    const auto lanes = hn::Load(kInts, kLaneNumbers.data());
    for (uint first = 0; first < busy_; first += kWidth) {
      auto* heights = reinterpret_cast<int32_t*>(&heights_[first]);
      const auto is_busy = hn::FirstN(kInts, busy_ - first);
      const auto tops = hn::Load(kInts, heights) - hn::Set(kInts, 1);
      hn::Store(hn::IfThenElse(is_busy, tops, hn::Set(kInts, 1)), kInts, heights);
      const auto children = hn::GatherIndex(kInts, stacks_.children, tops);
      const auto walkers = lanes + hn::Set(kInts, static_cast<int32_t>(first));
      const auto add = [&](Steps& steps, size_t& count, Compressor::Mask chosen) HWY_ATTR {
        const Compressor compress(chosen);
        hn::StoreU(compress(walkers, kInts), kInts, &steps.walkers[count]);
        hn::StoreU(compress(children, kInts), kInts, &steps.children[count]);
        count += compress.count();
      };
      const auto is_no_node = children < hn::Zero(kInts);
      const auto is_done = children == hn::Set(kInts, kNoChild);
      const auto is_not_deep = children < hn::Set(kInts, kTopNodes);
      add(at_top_nodes_, top_nodes, hn::AndNot(is_no_node, hn::And(is_not_deep, is_busy)));
      add(at_deep_nodes_, deep_nodes, hn::AndNot(is_not_deep, is_busy));
      add(at_leaves_, leaves, hn::AndNot(is_done, hn::And(is_no_node, is_busy)));
      add(finished_, finished, hn::And(is_done, is_busy));
    }
    at_top_nodes_.count = top_nodes;
    at_deep_nodes_.count = deep_nodes;
    at_leaves_.count = leaves;
    finished_.count = finished;
  }

  // These arrive while the top nodes are opened.
  HWY_INLINE void prefetch_children() const {
    for (size_t i = 0; i < at_deep_nodes_.count; ++i)
      prefetch(tree_.nodes.get() + (at_deep_nodes_.children[i] & ~kHasTurnedBoxes), sizeof(Node));
    for (size_t i = 0; i < at_leaves_.count; ++i)
      prefetch(&tree_.leaves[static_cast<size_t>(~at_leaves_.children[i])], sizeof(Leaf));
  }

  HWY_INLINE void open_nodes(const Steps& steps) {
    const Node* nodes = tree_.nodes.get();
    const Walks<VB_QUEUE_SIZE>& walks = walks_;
    const Stacks stacks = stacks_;
    for (size_t i = 0, count = steps.count; i < count; ++i) {
      const auto w = static_cast<uint>(steps.walkers[i]);
      heights_[w] =
          open_node<kQuery>(tree_, nodes, steps.children[i], walks, rays_[w], stacks, heights_[w]);
    }
  }

  HWY_INLINE void test_leaves() {
    const Leaf* leaves = tree_.leaves.get();
    Walks<VB_QUEUE_SIZE>& walks = walks_;
    const Stacks stacks = stacks_;
    std::array<uint, kWalkers> hitters;
    size_t hits = 0;
    for (uint i = 0, count = static_cast<uint>(at_leaves_.count); i < count; ++i) {
      hitters[hits] = i;
      const uint ray = rays_[static_cast<uint>(at_leaves_.walkers[i])];
      hits += test_leaf(leaves[~at_leaves_.children[i]], walks, ray, hits_[hits]) ? 1 : 0;
    }
    for (size_t h = 0; h < hits; ++h) {
      const auto w = static_cast<uint>(at_leaves_.walkers[hitters[h]]);
      if (kQuery == Query::kAny) last_blocker_ = at_leaves_.children[hitters[h]];
      heights_[w] = take_hit<kQuery>(tree_, leaves[~at_leaves_.children[hitters[h]]], hits_[h],
                                     walks, rays_[w], stacks, bottoms_[w], heights_[w]);
    }
  }

  // From the last one back, so that the walker that fills a gap is never a finished one.
  HWY_INLINE void replace_finished() {
    for (size_t i = finished_.count; i-- > 0;) {
      const auto w = static_cast<uint>(finished_.walkers[i]);
      if (next_ray_ < ray_count_) {
        take_ray(w);
        continue;
      }
      --busy_;
      rays_[w] = rays_[busy_];
      bottoms_[w] = bottoms_[busy_];
      heights_[w] = std::exchange(heights_[busy_], 1);
    }
  }

  const Tree& tree_;
  Walks<VB_QUEUE_SIZE>& walks_;
  Stacks stacks_;
  TreeChild root_;
  TreeChild last_blocker_ = kNoChild;
  uint ray_count_;
  uint next_ray_ = 0;
  uint busy_;
  alignas(64) std::array<uint, kWalkers> heights_;
  std::array<uint, kWalkers> bottoms_;
  std::array<uint, kWalkers> rays_;
  Steps at_top_nodes_;
  Steps at_deep_nodes_;
  Steps at_leaves_;
  Steps finished_;
  std::array<LeafHits, kWalkers> hits_;
};

class InterleavedTracer : public Tracer {
 public:
  explicit InterleavedTracer(Tree tree) : tree_(std::move(tree)) {}

  Hit trace(Query query, const Ray& ray) const override {
    return query == Query::kAny ? walk_alone<Query::kAny>(tree_, ray)
                                : walk_alone<Query::kClosest>(tree_, ray);
  }

  void trace(Query query, RayQueue& queue, uint count) const override {
    Walks<VB_QUEUE_SIZE> walks;
    for (uint i = 0; i < count; ++i) walks.begin(i, get_ray(&queue, i));
    if (query == Query::kAny) {
      Walkers<Query::kAny>(tree_, walks, count).run();
    } else {
      Walkers<Query::kClosest>(tree_, walks, count).run();
    }
    for (uint i = 0; i < count; ++i) {
      const Hit hit = walks.hit_of(i);
      put_hit(&queue, i, &hit);
    }
  }

  uint find_other(const Ray& ray, uint skipped) const override {
    return walk_alone<Query::kClosest>(tree_, ray, skipped).triangle;
  }

  StoredTree store() const override { return tree_.store(); }

 private:
  Tree tree_;
};

Tracer* new_tracer(const Geometry& geometry, Casting casting, const TreeOptions& options,
                   const StoredTree& stored) {
  return new InterleavedTracer(stored.empty() ? Tree(geometry, casting, options)
                                              : Tree(geometry, stored, options.threads));
}

}  // namespace vbake::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace vbake::kernel {

// Dispatches by `options.isa`, not by Highway's choice, so that a farm's nodes all agree.
std::unique_ptr<Tracer> make_interleaved_tracer(const Geometry& geometry, Casting casting,
                                                const TreeOptions& options,
                                                const StoredTree& stored) {
  using Maker = Tracer* (*)(const Geometry&, Casting, const TreeOptions&, const StoredTree&);
  const std::array<Maker, 4> by_isa{nullptr, nullptr, HWY_CHOOSE_AVX2(new_tracer),
                                    HWY_CHOOSE_AVX3(new_tracer)};
  const Maker make = by_isa.at(static_cast<size_t>(options.isa));
  return std::unique_ptr<Tracer>(make != nullptr ? make(geometry, casting, options, stored)
                                                 : nullptr);
}

}  // namespace vbake::kernel
#endif
