#include "bake/refine/choose_splits.h"

#include <cmath>

#include "bake/parallel.h"
#include "bake/refine/splits.h"

namespace vbake {
namespace {

constexpr size_t kFacetsPerBatch = 256;
constexpr size_t kLeastProbes = 4;
// How many splits chance could give, for each that is kept: where the light seems even, and
// elsewhere. That count is a cautious one, and a needless split in uneven light does little harm.
constexpr std::array kChanceRatios{0.1, 6.0};
constexpr float kSlopeEvidence = 16;
constexpr double kHandful = 100;
constexpr float kWeightOfJumps = 16;   // the eye finds a jump far sooner than a smooth error
constexpr size_t kSplitsPerQuota = 3;  // poorer ones wait, in case their betters are free next time

// Splits of one kind, and how many edges were tried to find them.
struct Candidates {
  std::vector<Split> splits;
  size_t tried = 0;
};

// About the most that a split can gain, or nothing if the edge is not to be tried from this side:
// it is from the lowest that has probes.
std::optional<float> bound_gain(const SplitMesh& mesh, const FitErrors& errors, HalfEdge edge) {
  if (mesh.facets[facet_of(edge)].probes.empty()) return {};
  bool is_lowest = true;
  float squares = 0;
  size_t probes = 0;
  mesh.for_each_along(edge, [&](HalfEdge side) {
    const size_t own = mesh.facets[facet_of(side)].probes.size();
    is_lowest = is_lowest && (side >= edge || own == 0);
    squares += errors.facets[facet_of(side)].squares;
    probes += own;
  });
  if (!is_lowest || probes < kLeastProbes) return {};
  return squares;
}

// Among many edges, some show a gain by chance. This keeps the surest, as far as few of those can
// be such (Benjamini and Hochberg 1995). A handful must be surer still, so that even light gets
// none.
void drop_chance_gains(Candidates& candidates, double chance_ratio) {
  std::vector<Split>& splits = candidates.splits;
  std::ranges::stable_sort(splits, std::greater(), &Split::evidence);
  for (; !splits.empty(); splits.pop_back()) {
    const auto count = static_cast<double>(splits.size());
    const double by_chance =
        static_cast<double>(candidates.tried) * std::erfc(std::sqrt(splits.back().evidence / 2.0));
    if (by_chance <= chance_ratio * count * count / (count + kHandful)) break;
  }
}

bool is_uneven(const SplitMesh& mesh, const FitErrors& errors, const Facet& facet) {
  for (int c = 0; c < 3; ++c) {
    const uint32_t start = facet.sites[c];
    const uint32_t end = facet.sites[(c + 1) % 3];
    const glm::vec4 rise = mesh.values[end] - mesh.values[start];
    if (glm::dot(rise, rise) >
        kSlopeEvidence * (errors.sites[start].variance() + errors.sites[end].variance()))
      return true;
  }
  return false;
}

// Edges of the facets that are uneven, crossed or split already are judged apart from the rest, so
// that what they show does not lower the bar for even light elsewhere.
std::vector<Split> list_splits(const SplitMesh& mesh, const SurfaceProbes& surface,
                               const FitErrors& errors, float least_score) {
  std::vector<std::array<Candidates, 2>> batches((mesh.facets.size() + kFacetsPerBatch - 1) /
                                                 kFacetsPerBatch);
  parallel_for(batches.size(), [&](size_t batch) {
    const size_t end = 3 * std::min((batch + 1) * kFacetsPerBatch, mesh.facets.size());
    for (auto edge = static_cast<HalfEdge>(3 * batch * kFacetsPerBatch); edge < end; ++edge) {
      const std::optional<float> most = bound_gain(mesh, errors, edge);
      if (!most) continue;
      const Facet& facet = mesh.facets[facet_of(edge)];
      const bool is_suspect = facet.share() < 1 ||
                              surface.crossed_triangle(facet.source) != nullptr ||
                              is_uneven(mesh, errors, facet);
      Candidates& own = batches[batch][is_suspect ? 1 : 0];
      ++own.tried;
      if (*most <= least_score) continue;
      const Split split = find_best_split(mesh, surface, errors, edge);
      if (split.score > least_score) own.splits.push_back(split);
    }
  });
  std::vector<Split> splits;
  for (size_t kind = 0; kind < 2; ++kind) {
    Candidates all;
    for (const auto& batch : batches) {
      all.splits.insert(all.splits.end(), batch[kind].splits.begin(), batch[kind].splits.end());
      all.tried += batch[kind].tried;
    }
    drop_chance_gains(all, kChanceRatios[kind]);
    splits.insert(splits.end(), all.splits.begin(), all.splits.end());
  }
  return splits;
}

// A split, or else the stitch of a seam.
struct Offer {
  float score = 0;
  uint32_t cost = 0;
  const Split* split = nullptr;
  uint32_t seam = VB_NONE;
};

// The best first. What a split of an open seam would gain counts for its stitch.
std::vector<Offer> list_offers(const SplitMesh& mesh, const TJunctions& junctions,
                               const FitErrors& errors, std::span<const Split> splits) {
  std::vector<float> seam_gains = junctions.measure_jumps(mesh, errors);
  for (float& gain : seam_gains) gain *= kWeightOfJumps;
  std::vector<Offer> offers;
  for (const Split& split : splits) {
    if (const uint32_t seam = junctions.seam_of(mesh, split.edge); seam != VB_NONE) {
      seam_gains[seam] += split.score;
    } else {
      offers.push_back({split.score, split.cost, &split});
    }
  }
  for (uint32_t seam = 0; seam < seam_gains.size(); ++seam) {
    const uint32_t cost = junctions.cost_of(seam);
    if (seam_gains[seam] > 0)
      offers.push_back({seam_gains[seam] / static_cast<float>(cost), cost, nullptr, seam});
  }
  std::ranges::stable_sort(offers, std::greater(), &Offer::score);
  return offers;
}

// A facet that has been split no longer has the sides, or the error, that other splits counted on.
bool claim_facets(const SplitMesh& mesh, HalfEdge edge, std::vector<bool>& claimed) {
  bool is_free = true;
  mesh.for_each_along(edge, [&](HalfEdge side) { is_free = is_free && !claimed[facet_of(side)]; });
  if (is_free) mesh.for_each_along(edge, [&](HalfEdge side) { claimed[facet_of(side)] = true; });
  return is_free;
}

}  // namespace

RoundGain split_best_edges(SplitMesh& mesh, TJunctions& junctions, const SurfaceProbes& surface,
                           const FitErrors& errors, const RoundLimits& limits) {
  const std::vector<Split> splits = list_splits(mesh, surface, errors, limits.least_score);
  std::vector<bool> claimed(mesh.facets.size());
  std::vector<const Split*> chosen;
  std::vector<uint32_t> seams;
  size_t spent = 0;
  size_t considered = 0;
  RoundGain gain;
  for (const Offer& offer : list_offers(mesh, junctions, errors, splits)) {
    if (spent >= limits.quota || considered > kSplitsPerQuota * limits.quota) break;
    if (spent + offer.cost > limits.most) continue;
    considered += offer.cost;
    if (offer.split == nullptr) {
      seams.push_back(offer.seam);
    } else if (claim_facets(mesh, offer.split->edge, claimed)) {
      chosen.push_back(offer.split);
    } else {
      continue;
    }
    spent += offer.cost;
    gain = {gain.total + offer.score * static_cast<float>(offer.cost), offer.score};
  }
  for (const Split* split : chosen) make_split(*split, mesh);
  junctions.stitch(seams, mesh);
  return gain;
}

}  // namespace vbake
