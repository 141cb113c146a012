// Survey rays on a GPU.
#pragma once

#include <optional>

#include "kernels/gpu/waves.h"

namespace vbake::kernel {

// Surveys so many `points` of each of the world's triangles: from around, or else from the eye with
// that index. Returns each triangle's tally_sight or tally_angle, and adds to `rays`.
std::vector<Vec4> survey_triangles(Waves& waves, std::span<const uint> points,
                                   std::optional<uint> eye, uint64_t& rays);

Marks reserve_kept_points(GpuQueue& queue, uint points);

// Tries the points of a chunk's `patches`, marks those that are kept, and adds the rays to
// `totals`.
Marks try_points(Waves& waves, const Items& points, const Buffer& patches, const Buffer& totals);

inline uint64_t rays_of(const ChunkTotals& totals) {
  return uint64_t{totals.rays[1]} << 32 | totals.rays[0];
}

}  // namespace vbake::kernel
