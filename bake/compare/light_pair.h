// Measures a part of two bakes over the same neighbourhoods, whether they are results or digests.
#pragma once

#include "bake/compare/summary.h"

namespace vbake {

// One part's light in both bakes.
struct LightPair {
  PartLight before;
  PartLight after;
  bool has_same_triangles = false;
  bool has_same_positions = false;
  std::array<Sampling, 2> samplings{};
  std::optional<GriddedPart> new_part{};
};

// A part on one side of a comparison, with the usual noise of the outputs to test if it is a
// result.
struct PartInBake {
  const Baseline& bake;
  size_t part = 0;
  const UsualNoise& outputs;

  const Placement& placement() const { return bake.summary.placements[part]; }

  PartLight measure(const GriddedPart& gridded, std::span<const NeighbourhoodCode> codes) const {
    return gridded.measure(codes, bake.result.value(), part, outputs);
  }
};

std::vector<NeighbourhoodCode> list_codes(const PartLight& light);

// `offset` is how far the part has moved as a whole.
LightPair measure_pair(const PartInBake& before, const PartInBake& after, glm::dvec3 offset);

}  // namespace vbake
