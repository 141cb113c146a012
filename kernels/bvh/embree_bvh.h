// Traversal by Embree. Any number of threads may trace at once.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernels/isa.h"
#include "kernels/transport/traversal.h"

namespace vbake::kernel {

// With kSkipOwnTriangle, a ray's mask holds a triangle's index instead. The ray can hit every other
// triangle that shares a level of detail with that triangle.
enum class HitFilter { kByMask, kSkipOwnTriangle };

class EmbreeBvh {
 public:
  // `triangles` and `surfaces` must outlive the BVH. Throws if the processor lacks `isa`.
  EmbreeBvh(std::span<const Vertex> vertices, std::span<const Triangle> triangles,
            std::span<const Surface> surfaces, Isa isa, int threads,
            HitFilter filter = HitFilter::kByMask);
  EmbreeBvh(const EmbreeBvh&) = delete;
  EmbreeBvh& operator=(const EmbreeBvh&) = delete;
  ~EmbreeBvh();

  // Rebuilds the BVH of see-through surfaces. Call it after decals have stopped casting.
  void rebuild_layers(std::span<const Vertex> vertices);

  // Call it when the array of triangles has moved. Those that were added are not traced.
  void follow_triangles(std::span<const Triangle> triangles);

  const Bvhs* bvhs() const { return bvhs_.get(); }

 private:
  std::unique_ptr<Bvhs> bvhs_;
};

// The version of the Embree library that is loaded, which need not be the one built against.
std::string embree_version();

}  // namespace vbake::kernel
