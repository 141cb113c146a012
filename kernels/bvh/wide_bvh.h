#pragma once

#include "kernels/bvh/wide_records.h"
#include "kernels/device.h"

namespace vbake::kernel {

struct WideBvh {
  std::vector<WideNode> nodes;
  std::vector<LeafTriangle> leaves;
  bool has_masks = false;  // whether traversal must test ray masks
};

// Builds the BVHs for a GPU by the surface area heuristic, with Embree's builder.
WideBvh build_wide_bvh(const SizedWorld& world, int threads);

}  // namespace vbake::kernel
