#include "bake/refine/grading.h"

#include "bake/refine/huge_triangles.h"

namespace vbake {

void grade_huge_triangles(SplitMesh& mesh, const TJunctions& junctions, const FitErrors& errors,
                          size_t budget) {
  constexpr float kSure = 4;  // standard errors
  constexpr double kLongestGraded = 4;
  std::vector<uint32_t> facets;
  for (uint32_t f = 0; f < errors.facets.size(); ++f) {
    if (errors.facets[f].excess() > kSure * std::sqrt(errors.facets[f].spread)) facets.push_back(f);
  }
  // Both halves of each facet that is split join the list, so the largest are split first.
  for (size_t i = 0; i < facets.size(); ++i) {
    const Facet& facet = mesh.facets[facets[i]];
    const std::optional<int> side =
        find_long_side(mesh.corners_of(facet.source) * facet.at, kLongestGraded);
    if (!side) continue;
    const HalfEdge edge = turn(3 * facets[i], *side);
    const uint32_t cost = mesh.cost_of_split(edge);
    if (cost == 0 || mesh.count_new_vertices() + cost > budget ||
        junctions.seam_of(mesh, edge) != VB_NONE)
      continue;
    const auto before = static_cast<uint32_t>(mesh.facets.size());
    mesh.for_each_along(edge, [&](HalfEdge along) { facets.push_back(facet_of(along)); });
    mesh.split(edge, 0.5);
    for (uint32_t f = before; f < mesh.facets.size(); ++f) facets.push_back(f);
  }
}

}  // namespace vbake
