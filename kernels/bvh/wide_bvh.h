#pragma once

#include "kernels/bvh/wide_records.h"
#include "kernels/device.h"

namespace vbake::kernel {

struct WideBvh {
  std::vector<WideNode> nodes;
  std::vector<LeafTriangle> leaves;
  bool has_masks = false;  // some triangles are met only by some rays
};

// By the surface area heuristic, with Embree's builder.
WideBvh build_wide_bvh(const SizedWorld& world, int threads);

}  // namespace vbake::kernel
