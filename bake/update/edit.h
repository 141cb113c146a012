// What differs between two scenes in one kernel space. They are matched by what the kernels read,
// so names, order and the division into parts do not count.
#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// For each vertex and each triangle of the new mesh, its twin in the old one, or VB_NONE.
struct MeshTwins {
  std::vector<uint32_t> vertices;   // of the asset. Twins receive light in the same way
  std::vector<uint32_t> triangles;  // twins have one shape, but perhaps another material
};

// Neither mesh may have been turned to its baked sides.
MeshTwins find_twins(const Mesh& before, const Mesh& after);

// Whether a part joins its own vertices as it did. `before` and `after` are its scenes' triangles.
bool keeps_triangles(std::span<const glm::uvec3> before, const Part& old,
                     std::span<const glm::uvec3> after, const Part& now);

struct ChangedLamp {
  kernel::Lamp lamp{};
  uint32_t group = 0;
};

struct Edit {
  std::vector<uint32_t> removed;  // triangles of the old mesh with no twin
  std::vector<uint32_t> altered;  // triangles of the new mesh with no twin, or one that looks other
  std::vector<ChangedLamp> lamps;  // those that only one of the scenes has

  bool is_empty() const { return removed.empty() && altered.empty() && lamps.empty(); }
};

Edit find_edit(const KernelScene& before, const KernelScene& after, const MeshTwins& twins);

// Which of the new mesh's vertices cannot keep an old value: those with no twin, and those where a
// triangle has come or gone.
std::vector<bool> find_remeshed(const Mesh& before, const Mesh& after, const MeshTwins& twins,
                                const Edit& edit);

}  // namespace vbake
