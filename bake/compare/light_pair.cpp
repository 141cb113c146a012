#include "bake/compare/light_pair.h"

#include "bake/compare/align.h"

namespace vbake {

std::vector<NeighbourhoodCode> list_codes(const PartLight& light) {
  std::vector<NeighbourhoodCode> codes(light.neighbourhoods.size());
  std::ranges::transform(light.neighbourhoods, codes.begin(), &Neighbourhood::code);
  return codes;
}

LightPair measure_pair(const PartInBake& before, const PartInBake& after, glm::dvec3 offset) {
  const PartMatch match{before.part, after.part};
  const Placement& old = before.placement();
  const Placement& now = after.placement();
  LightPair pair{{},
                 {},
                 has_same_triangles(before.bake.summary, after.bake.summary, match),
                 old.positions_hash == now.positions_hash,
                 {usual_sampling(old), usual_sampling(now)}};
  const bool are_results = before.bake.result && after.bake.result;
  const bool correspond = are_results && has_same_vertices(before.bake, after.bake, match);
  if (are_results)
    pair.samplings.fill(correspond ? Sampling::kAtVertices : Sampling::kOverTriangles);
  // A digest's bounds are rounded, so where the positions are the same, the result's own serve.
  const auto grid_up = [&](const PartInBake& side, const PartInBake& leader, glm::dvec3 shift) {
    PartGrid grid((pair.has_same_positions ? side : leader).placement().bounds);
    if (!pair.has_same_positions) grid.low += shift;
    return GriddedPart(side.bake.result.value(), side.part, grid,
                       pair.samplings[&side == &before ? 0 : 1]);
  };
  if (correspond) {
    GriddedPart part = grid_up(after, after, {});
    const std::vector<NeighbourhoodCode> codes = part.list_codes();
    return {before.measure(part, codes),
            after.measure(part, codes),
            true,
            true,
            pair.samplings,
            std::move(part)};
  }
  if (!before.bake.result) pair.before = before.bake.summary.kept_light[before.part];
  if (!after.bake.result) pair.after = after.bake.summary.kept_light[after.part];
  if (after.bake.result) {
    if (before.bake.result) {
      const GriddedPart part = grid_up(before, before, {});
      pair.before = before.measure(part, part.list_codes());
    }
    pair.after = after.measure(pair.new_part.emplace(grid_up(after, before, offset)),
                               list_codes(pair.before));
  } else if (before.bake.result) {
    pair.before = before.measure(grid_up(before, after, -offset), list_codes(pair.after));
  } else if (glm::distance(old.bounds.low + offset, now.bounds.low) +
                 glm::distance(old.bounds.high + offset, now.bounds.high) >
             1e-3 * old.bounds.diagonal()) {
    return {};  // the two digests have other grids
  }
  return pair;
}

}  // namespace vbake
