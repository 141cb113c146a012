#pragma once

#include "kernels/device.h"
#include "kernels/gpu/records.h"

namespace vbake::kernel {

struct WideTree {
  std::vector<WideNode> nodes;
  std::vector<LeafTriangle> leaves;
  bool has_views = false;  // some triangles are met only by some rays
};

// By the surface area heuristic, with Embree's builder.
WideTree build_wide_tree(const SizedWorld& world, int threads);

}  // namespace vbake::kernel
