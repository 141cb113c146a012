#include "bake/update/selection.h"

#include <numeric>

namespace vbake {
namespace {

// The most drift that a vertex may keep, and that a part or the asset may keep in the mean. Each is
// well below what `diff` always allows. A part may also keep some of the noise of its mean.
constexpr float kMostDrift = 0.015F;
constexpr float kMostMeanDrift = 0.002F;
constexpr float kShareOfPartNoise = 0.5F;

constexpr float kPassedOnByFit = 0.35F;  // of a change, from one ring of vertices to the next
constexpr int kRingsOfFit = 4;
constexpr int kRingsOfFade = 2;

// Raises each vertex's value to pass_on(the highest at a corner of a triangle at its place).
template <class PassOn>
void spread_over_rings(const Mesh& mesh, std::span<const uint32_t> places, int rings,
                       const PassOn& pass_on, std::vector<float>& values) {
  std::vector<float> by_place(places.size());
  for (size_t v = 0; v < places.size(); ++v)
    by_place[places[v]] = std::max(by_place[places[v]], values[v]);
  for (int ring = 0; ring < rings; ++ring) {
    const std::vector<float> before = by_place;
    for (const kernel::Triangle& triangle : mesh.triangles) {
      if (!mesh.has_sites(triangle)) continue;
      const auto [a, b, c] = std::array{places[triangle.vertex[0]], places[triangle.vertex[1]],
                                        places[triangle.vertex[2]]};
      const float passed = pass_on(std::max({before[a], before[b], before[c]}));
      for (const uint32_t place : {a, b, c}) by_place[place] = std::max(by_place[place], passed);
    }
  }
  for (size_t v = 0; v < places.size(); ++v) values[v] = by_place[places[v]];
}

// Takes the worst vertices, until the drift of the others is within the limit for their mean.
void limit_mean_drift(std::span<const float> drift, double limit, std::span<float> shares) {
  std::vector<float> kept;
  for (size_t v = 0; v < drift.size(); ++v) {
    if (shares[v] == 0) kept.push_back(drift[v]);
  }
  double excess =
      std::accumulate(kept.begin(), kept.end(), 0.0) - limit * static_cast<double>(drift.size());
  if (excess <= 0) return;
  std::ranges::sort(kept);
  for (; kept.size() > 1 && excess > kept.back(); kept.pop_back()) excess -= kept.back();
  for (size_t v = 0; v < drift.size(); ++v) {
    if (drift[v] >= kept.back()) shares[v] = 1;
  }
}

}  // namespace

void spread_drift(const Mesh& mesh, std::span<const uint32_t> places, std::vector<float>& drift) {
  spread_over_rings(
      mesh, places, kRingsOfFit, [](float own) { return own * kPassedOnByFit; }, drift);
}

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
                     kMostMeanDrift + kShareOfPartNoise * noise / static_cast<double>(count),
                     std::span(shares).subspan(first, count));
  }
  limit_mean_drift(drift, kMostMeanDrift, shares);
  const auto fade = [](float own) {
    constexpr float kStep = 1.0F / (kRingsOfFade + 1);
    return own - kStep;
  };
  spread_over_rings(mesh, places, kRingsOfFade, fade, shares);
  return shares;
}

}  // namespace vbake
