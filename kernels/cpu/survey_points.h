// Survey rays on the CPU, a wave at a time. Each function takes points of patches, as Samples, and
// adds the rays that it traces to `rays`. Its result has one value for each point, in order.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/wavefront.h"

namespace vbake::kernel {

struct Sight {
  float seen = 0;      // from around
  float distance = 0;  // the length of the survey ray
};

std::vector<Sight> look_around(Wavefront& front, std::span<const Samples> points, uint64_t& rays);

// The solid angle of each point from the eye, or 0 if it is hidden.
std::vector<float> look_from_eye(Wavefront& front, std::span<const Samples> points, const Eye& eye,
                                 uint64_t& rays);

// Whether each point is kept: see draw_lacking. `patches` are those that the points' patch_index
// counts.
std::vector<uchar> try_points(Wavefront& front, std::span<const Samples> points,
                              std::span<const Patch> patches, uint64_t& rays);

}  // namespace vbake::kernel
