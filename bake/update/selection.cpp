#include "bake/update/selection.h"

#include <numeric>

#include "bake/update/drift.h"

namespace vbake {
namespace {

// The most drift that a vertex may keep, and that a part or the asset may keep in the mean. Each is
// below what `diff` always allows. A part may also keep as much as the noise of its mean.
constexpr float kMostDrift = 0.02F;
constexpr float kMostMeanDrift = 0.003F;

constexpr float kShareOfFade = 0.5F;  // for the ring of vertices round those that have drifted

// Takes the worst vertices, until the drift of the others is within the limit for their mean.
void limit_mean_drift(std::span<const float> drift, double limit, std::span<float> shares) {
  std::vector<float> kept;
  for (size_t v = 0; v < drift.size(); ++v) {
    if (shares[v] == 0) kept.push_back(drift[v]);
  }
  double excess =
      std::accumulate(kept.begin(), kept.end(), 0.0) - limit * static_cast<double>(drift.size());
  if (!(excess > 0) || kept.empty()) return;
  std::ranges::sort(kept);
  for (; kept.size() > 1 && excess > kept.back(); kept.pop_back()) excess -= kept.back();
  for (size_t v = 0; v < drift.size(); ++v) {
    if (drift[v] >= kept.back()) shares[v] = 1;
  }
}

}  // namespace

std::vector<float> choose_new_shares(const Mesh& mesh, std::span<const uint32_t> places,
                                     const Staleness& staleness) {
  const std::span<const float> drift = staleness.drift;
  std::vector<float> shares(drift.size());
  for (size_t v = 0; v < shares.size(); ++v)
    shares[v] = staleness.lacks_value[v] || drift[v] > kMostDrift ? 1 : 0;
  const auto part_of = [&](size_t v) { return mesh.surface_parts[mesh.vertex_surfaces[v]]; };
  for (size_t first = 0, end = 0; first < shares.size(); first = end) {
    double noise = 0;
    for (; end < shares.size() && part_of(end) == part_of(first); ++end)
      noise += staleness.part_noise[end];
    const size_t count = end - first;
    limit_mean_drift(drift.subspan(first, count),
                     kMostMeanDrift + noise / static_cast<double>(count),
                     std::span(shares).subspan(first, count));
  }
  limit_mean_drift(drift, kMostMeanDrift, shares);
  spread_over_rings(mesh, places, 1, kShareOfFade, shares);
  return shares;
}

}  // namespace vbake
