// The CPU's ways of tracing rays through the triangles of one Casting.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "kernels/isa.h"
#include "kernels/transport/ray_queue.h"

namespace vbake::kernel {

// For kAny, a hit says only whether the ray is blocked: it then has some triangle, and no
// distance.
enum class Query { kClosest, kAny };

// What takes long to find in a tree, without what the geometry gives again quickly. Only the same
// build, geometry and instruction set can use it.
using StoredTree = std::vector<std::byte>;

// Any number of threads may trace at once. A ray gets the same hit alone as in a queue.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual Hit trace(Query query, const Ray& ray) const = 0;
  virtual void trace(Query query, RayQueue& queue, uint count) const = 0;

  // The closest triangle that the ray hits, apart from `skipped`; or VB_NONE.
  virtual uint find_other(const Ray& ray, uint skipped) const = 0;

  // Empty if this kind of tree cannot be stored.
  virtual StoredTree store() const { return {}; }
};

// A tracer copies what it needs of these.
struct Geometry {
  std::span<const Vertex> vertices;
  std::span<const Triangle> triangles;
  std::span<const Surface> surfaces;
};

// Says which ray masks can hit each triangle.
class MaskTable {
 public:
  explicit MaskTable(const Geometry& geometry) {
    const auto is_in_every_mask = [](const Surface& surface) {
      return surface.levels == VB_MASK_LEVELS && surface.wheel == 0;
    };
    if (std::ranges::all_of(geometry.surfaces, is_in_every_mask)) return;
    surfaces_.assign(geometry.surfaces.begin(), geometry.surfaces.end());
    for (const Triangle& triangle : geometry.triangles) surface_of_.push_back(triangle.surface);
  }

  bool matches_all() const { return surfaces_.empty(); }

  // Only for a table that does not match all.
  bool matches(uint triangle, uint mask) const {
    return matches_mask(&surfaces_[surface_of_[triangle]], mask);
  }

 private:
  std::vector<Surface> surfaces_;
  std::vector<uint> surface_of_;  // by triangle
};

struct TreeOptions {
  Isa isa = best_isa();
  int threads = 1;
  // Whether one triangle may lie in several leaves. That is slow to build, and quicker to trace.
  bool has_spatial_splits = false;
};

// Embree's own traversal, which takes one ray at a time.
std::unique_ptr<Tracer> make_embree_tracer(const Geometry& geometry, Casting casting,
                                           const TreeOptions& options);

// The version of the Embree library that is loaded, which need not be the one built against.
std::string embree_version();

// Steps many rays in turn. Returns null if there is no such traversal for the instruction set.
// Builds a tree, unless `stored` has one.
std::unique_ptr<Tracer> make_interleaved_tracer(const Geometry& geometry, Casting casting,
                                                const TreeOptions& options,
                                                const StoredTree& stored = {});

}  // namespace vbake::kernel
