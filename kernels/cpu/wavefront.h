// A wave on the CPU: its memory, and the loops and ray queries that all its users share.
#pragma once

#include <memory>

#include "kernels/bvh/tracer.h"
#include "kernels/prefetch.h"
#include "kernels/transport/wave.h"

namespace vbake::kernel {

// Dense stages run on whole groups of lanes, so that the compiler need not write each one again for
// the remainder. The queues have room for a group past the last path.
inline constexpr uint kLanes = 16;
inline constexpr uint kPathsPerWave = VB_QUEUE_SIZE - kLanes;

template <class Stage>
void for_each_in_group(Slot first, const Stage& stage) {
#pragma omp simd
  for (Slot lane = 0; lane < kLanes; ++lane) stage(first + lane);
}

// Runs a dense stage from `first` to at least `end`. Items past the end hold older paths, or zeros.
template <class Stage>
void for_each_dense(uint first, uint end, const Stage& stage) {
  for (; first < end; first += kLanes) for_each_in_group(first, stage);
}

// A list of slots that is made without branches.
struct SlotList {
  std::array<uint, VB_QUEUE_SIZE> slots;
  uint count = 0;

  // Lists the slots below `end` that are wanted.
  template <class IsWanted>
  void choose(uint end, const IsWanted& is_wanted) {
    uint chosen = 0;
    for (uint slot = 0; slot < end; ++slot) {
      slots[chosen] = slot;
      chosen += is_wanted(slot) ? 1U : 0U;
    }
    count = chosen;
  }

  template <class IsWanted>
  void keep(const IsWanted& is_wanted) {
    uint kept = 0;
    for (const uint slot : *this) {
      slots[kept] = slot;
      kept += is_wanted(slot) ? 1U : 0U;
    }
    count = kept;
  }

  const uint* begin() const { return slots.data(); }
  const uint* end() const { return slots.data() + count; }
};

// Asks for the triangles and their corners, which lie scattered over more memory than the cache
// holds. triangle_of(slot) may be VB_NONE.
template <class TriangleOf>
void prefetch_triangles(const World& world, const SlotList& slots, const TriangleOf& triangle_of) {
  std::array<const Triangle*, VB_QUEUE_SIZE> triangles;
  auto* end = triangles.data();
  for (const Slot slot : slots) {
    const uint index = triangle_of(slot);
    *end = &world.triangles[index + (index == VB_NONE ? 1 : 0)];
    prefetch(*end++);
  }
  for (const Triangle* triangle : std::span(triangles.data(), end)) {
    for (const uint vertex : triangle->vertex) {
      prefetch(&world.vertices[vertex]);
      if (world.uv_colors != nullptr) prefetch(&world.uv_colors[vertex], sizeof(VertexUvColor));
    }
  }
}

// Samples of one patch.
struct Samples {
  const Patch* patch = nullptr;
  uint patch_index = 0;
  uint seed = 0;
  uint middle = 0;
  uint next = 0;
  uint end = 0;
  // If not null, each of these points starts VB_SAMPLES_PER_POINT samples. Otherwise each sample
  // has a point of its own.
  const uint* points = nullptr;
  const Vec3* place = nullptr;  // if not null, the barycentrics that all samples start from
};

enum class Purpose { kSamples, kSurvey };

class Wavefront {
 public:
  Wavefront(const World& own_world, Isa own_isa) : world(own_world), isa(own_isa) {}

  bool is_full() const { return count == kPathsPerWave; }

  bool has_spinning_paths() const {
    return world.wheels != nullptr && std::any_of(wave.paths.mask, wave.paths.mask + count,
                                                  [](uint mask) { return mask > VB_MASK_LEVELS; });
  }

  // Queues as many of the samples as there is room for, and takes them out of `samples`.
  void queue(Samples& samples);

  // Starts the paths that were queued from `first` on.
  void start(uint first, Purpose purpose);

  // Gives a direction to each path, all of which have just bounced.
  void bounce();

  // Finds the hits of the first `rays` in `queue`, with the wheels that their paths turn with.
  void trace(Query query, Casting casting, PathRays& queue, uint rays);

  // Traces the first `rays` of the wave's `layers` until none is left. Calls meet(slot, layer,
  // next_slot) for each hit, which returns whether the ray goes on.
  template <class Meet>
  void cross_layers(uint rays, const Meet& meet) {
    for (uint layer = 0; rays > 0; ++layer) {
      trace(Query::kClosest, kCastsLayer, wave.layers, rays);
      SlotList met;
      met.choose(rays, [&](Slot slot) { return wave.layers.rays.triangle[slot] != VB_NONE; });
      prefetch_triangles(world, met, [&](Slot slot) { return wave.layers.rays.triangle[slot]; });
      rays = 0;
      for (const uint slot : met) rays += meet(slot, layer, rays) ? 1U : 0U;
    }
  }

  // Calls work(world, wave). For a wave with no path on a wheel, it is compiled for the instruction
  // set, with no code for wheels.
  template <class Work>
  void run_dense(const Work& work) {
    if (has_spinning_paths()) return work(&world, &wave);
    run_with(isa, [&] {
      World own = world;
      own.wheels = nullptr;
      work(&own, &wave);
    });
  }

  const World world;
  const Isa isa;
  uint count = 0;  // of paths
  alignas(64) Wave wave{};
};

}  // namespace vbake::kernel
