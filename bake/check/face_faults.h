#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Counts of a part's triangles, or of its edges for `seams`.
struct FaceFaults {
  size_t degenerate = 0;
  size_t duplicate = 0;    // with the corners of an earlier one
  size_t overlapping = 0;  // on another that faces the same way
  size_t against_winding = 0;
  size_t seams = 0;  // between faces that are wound opposite ways
  bool inside_out = false;
  std::optional<uint32_t> other_part;  // one that it duplicates or overlaps
};

// By part.
std::vector<FaceFaults> find_face_faults(const Scene& scene, KernelScene prepared);

}  // namespace vbake
