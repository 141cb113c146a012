// Traversal by Embree. Any number of threads may trace at once.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernels/isa.h"
#include "kernels/transport/traversal.h"

namespace vbake::kernel {

// With kOwnTriangle, a ray's view is a triangle: it meets all others of that one's levels.
enum class ViewMeans { kLevelAndWheel, kOwnTriangle };

class RayTree {
 public:
  // `triangles` and `surfaces` must outlive it. Throws if this machine lacks `isa`.
  RayTree(std::span<const Vertex> vertices, std::span<const Triangle> triangles,
          std::span<const Surface> surfaces, Isa isa, int threads,
          ViewMeans views = ViewMeans::kLevelAndWheel);
  RayTree(const RayTree&) = delete;
  RayTree& operator=(const RayTree&) = delete;
  ~RayTree();

  // After see-through surfaces have stopped casting.
  void rebuild_layers(std::span<const Vertex> vertices);

  const Trees* trees() const { return trees_.get(); }

 private:
  std::unique_ptr<Trees> trees_;
};

// Of the library that is loaded, which need not be the one built against.
std::string embree_version();

}  // namespace vbake::kernel
