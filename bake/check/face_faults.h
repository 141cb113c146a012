#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// The faults of one part. Each count is of triangles, except that `seams` counts edges.
struct FaceFaults {
  size_t degenerate = 0;
  size_t duplicate = 0;    // with the same corners as another triangle
  size_t overlapping = 0;  // lying on another triangle that faces the same way
  size_t against_winding = 0;
  size_t seams = 0;  // edges between faces that are wound opposite ways
  bool inside_out = false;
  std::optional<uint32_t> other_part;  // another part that this part duplicates or overlaps
};

// Returns one entry for each part of `scene`.
std::vector<FaceFaults> find_face_faults(const Scene& scene, KernelScene prepared);

}  // namespace vbake
