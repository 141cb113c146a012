#pragma once

#include "kernels/bvh/generic_bvh.h"
#include "kernels/bvh/simd_tree.h"

namespace vbake::kernel {

// Returns null unless they would spare a ray most of the node's children.
template <size_t kWidth>
std::unique_ptr<TurnedBoxes<kWidth>> fit_turned_boxes(const Geometry& geometry,
                                                      const GenericNode& node);

}  // namespace vbake::kernel
