// A new vertex adds a hat function. What it gains is the residuals' projection on the part of that
// hat which the four vertices around it cannot give already.
#include "bake/refine/splits.h"

namespace vbake {
namespace {

constexpr std::array kShares{0.06, 0.15, 0.3, 0.5, 0.7, 0.85, 0.94};
constexpr float kLeastEvidence = 3;  // times the gain that noise alone would give
// Of a hat. With few probes, its neighbours can seem to give all of it already.
constexpr float kLeastNewShare = 0.15F;
constexpr float kFaintest = 4e-6F;  // a mean square: such a hat's peak is about one step of 8 bits
// A cut gains most once the next edge is cut too, and other splits near it would be wasted then.
constexpr float kWeightOfCuts = 4;
constexpr float kWeightOfSteps = 10;
constexpr float kPromiseShare = 0.1F;
constexpr float kPromiseDoubt = 2;    // standard errors
constexpr double kNarrowBand = 0.08;  // its standard deviation, as a share of the edge

struct Trial {
  double share = 0;
  float credit = 0;  // see Promise
  const Cut* cut = nullptr;
  float gain = 0;
  float noise = 0;  // the gain that noise alone would give

  // At a sheet, two vertices let the light jump.
  bool is_step() const { return cut != nullptr && cut->side == 0; }
};

// A probe of a facet on the edge. Its hats are of the edge's start and end, and of the corners
// opposite it in the first and the second facet.
struct EdgeProbe {
  glm::vec4 hats;
  glm::vec4 residual;
  glm::vec3 position;  // from the edge's start
  float weight;
  float variance;
};

// Up to two facets that have the same sites at the ends of the edge.
class Wing {
 public:
  Wing(const SplitMesh& mesh, const FitErrors& errors, HalfEdge edge,
       std::span<const HalfEdge> sides, std::vector<EdgeProbe>& probes)
      : probes_(probes), origin_(mesh.position_at(edge)) {
    probes.clear();
    glm::mat4 gram(0);
    glm::vec4 diagonal(0);
    for (int i = 0; i < std::ssize(sides); ++i) {
      const HalfEdge side = sides[static_cast<size_t>(i)];
      const Facet& facet = mesh.facets[facet_of(side)];
      const int start = mesh.place_at(side) == mesh.place_at(edge) ? 0 : 1;
      const glm::ivec3 order(corner_of(side, start), corner_of(side, 1 - start),
                             corner_of(side, 2));
      const glm::ivec3 slots(0, 1, 2 + i);
      for (int c = 0; c < 3; ++c) {
        const SiteError& site = errors.sites[facet.sites[order[c]]];
        diagonal[slots[c]] = site.squared_hats;
        residuals_[slots[c]] = site.residual;
      }
      const glm::mat3 corners =
          mesh.corners_of(facet.source) * facet.at - glm::dmat3(origin_, origin_, origin_);
      const Residuals residual_of(mesh, facet);
      for (const Probe& probe : facet.probes) {
        const float far = probe.hats[order.z];
        const glm::vec4 hats(probe.hats[order.x], probe.hats[order.y], i == 0 ? far : 0,
                             i == 0 ? 0 : far);
        const glm::vec4 residual = residual_of(probe);
        probes.push_back({hats, residual, corners * probe.hats, probe.weight,
                          residual_of.variance_of(probe, residual)});
        gram += glm::outerProduct(hats, hats * probe.weight);
      }
    }
    const float scale = std::max(diagonal.x + diagonal.y + diagonal.z + diagonal.w, 1e-30F);
    for (int c = 0; c < 4; ++c)
      gram[c][c] = std::max(gram[c][c], diagonal[c]) * 1.02F + 1e-6F * scale;
    inverse_ = glm::inverse(glm::dmat4(gram));
  }

  void measure(HalfEdge edge, Trial& trial) const {
    if (trial.is_step()) {
      const float start = trial.cut->heights[corner_of(edge)];
      return measure(trial, [&](const EdgeProbe& probe) {
        return std::copysign(probe.hats.x + probe.hats.y,
                             start + glm::dot(trial.cut->facing, probe.position));
      });
    }
    const glm::vec2 slopes(1 / (1 - trial.share), 1 / trial.share);
    measure(trial, [=](const EdgeProbe& probe) {
      return std::min(probe.hats.x * slopes.x, probe.hats.y * slopes.y);
    });
  }

 private:
  template <class Basis>
  void measure(Trial& trial, const Basis& basis) const {
    glm::vec4 overlaps(0);
    glm::vec4 residual(0);
    float square = 0;
    float variance = 0;
    for (const EdgeProbe& probe : probes_) {
      const float value = basis(probe);
      const float weight = value * probe.weight;
      overlaps += probe.hats * weight;
      residual += probe.residual * weight;
      square += value * weight;
      variance += value * value * probe.variance;
    }
    if (!(square > 1e-30F)) return;
    const glm::vec4 given = inverse_ * glm::dvec4(overlaps);
    residual -= residuals_ * given;
    trial.gain += glm::dot(residual, residual) /
                  std::max(square - glm::dot(given, overlaps), kLeastNewShare * square);
    trial.noise += variance / square;
  }

  const std::vector<EdgeProbe>& probes_;
  glm::dvec3 origin_;
  glm::mat4 residuals_{0};
  glm::dmat4 inverse_{0};
};

void measure_trials(const SplitMesh& mesh, const FitErrors& errors, HalfEdge edge,
                    std::span<Trial> trials) {
  thread_local std::vector<EdgeProbe> probes;
  thread_local std::vector<std::pair<uint64_t, HalfEdge>> sides;
  sides.clear();
  mesh.for_each_along(edge, [&](HalfEdge side) {
    const Facet& facet = mesh.facets[facet_of(side)];
    const auto [low, high] =
        std::minmax({facet.sites[corner_of(side)], facet.sites[corner_of(side, 1)]});
    if (!facet.probes.empty()) sides.emplace_back(uint64_t{low} << 32 | high, side);
  });
  std::ranges::sort(sides);
  for (size_t i = 0; i < sides.size();) {
    const size_t count = i + 1 < sides.size() && sides[i + 1].first == sides[i].first ? 2 : 1;
    const std::array pair{sides[i].second, sides[i + count - 1].second};
    const Wing wing(mesh, errors, edge, std::span(pair).first(count), probes);
    for (Trial& trial : trials) wing.measure(edge, trial);
    i += count;
  }
}

// In a sliver, a new vertex could lie so near the opposite one that a bake would weld them, or make
// a facet so thin that rounding would turn it over. A cut must risk that, and leave it to a flip.
bool is_crowded(const SplitMesh& mesh, HalfEdge edge, const Trial& trial, double room) {
  const double apart = trial.is_step() ? trial.cut->clearance : 0;
  const glm::dvec3 start = mesh.position_at(edge);
  const glm::dvec3 end = mesh.position_at(edge, 1);
  const glm::dvec3 first = glm::mix(start, end, trial.share - apart);
  const glm::dvec3 last = glm::mix(start, end, trial.share + apart);
  bool is_too_near = false;
  mesh.for_each_along(edge, [&](HalfEdge side) {
    const glm::dvec3 far = mesh.position_at(side, 2);
    const double rounding = mesh.rounding_of(mesh.facets[facet_of(side)].source);
    // A facet that is so thin already has nothing to lose.
    const bool is_too_thin = trial.cut == nullptr &&
                             SplitMesh::height_of({start, end, far}) >= rounding &&
                             std::min(SplitMesh::height_of({start, first, far}),
                                      SplitMesh::height_of({last, end, far})) < rounding;
    is_too_near = is_too_near || is_too_thin ||
                  std::min(glm::distance(first, far), glm::distance(last, far)) < room;
  });
  return is_too_near;
}

// Detail that is small beside its facet gains little from one split, and much from several. So a
// split is credited with some of the error that is known to be there.
struct Promise {
  float anywhere = 0;  // for a split at a narrow band of residuals
  float halving = 0;   // of the facets whose longest side the edge is
  float evidence = 0;
};

Promise sum_promise(const SplitMesh& mesh, const FitErrors& errors, HalfEdge edge) {
  Promise promise;
  mesh.for_each_along(edge, [&](HalfEdge side) {
    const FacetError& error = errors.facets[facet_of(side)];
    const float sure = error.excess() - kPromiseDoubt * std::sqrt(error.spread);
    if (sure <= 0) return;
    const auto length = [&](int step) {
      return glm::distance(mesh.position_at(side, step), mesh.position_at(side, step + 1));
    };
    const float credit = kPromiseShare * sure;
    promise.anywhere += credit;
    if (length(0) >= std::max(length(1), length(2))) promise.halving += credit;
    promise.evidence = std::max(promise.evidence, error.excess() * error.excess() / error.spread);
  });
  return promise;
}

// If the residuals lie in a narrow band across the edge, the share of the way along it that is in
// the band or, if that holds an end of the edge, just beyond it.
std::optional<double> find_band(const SplitMesh& mesh, HalfEdge edge) {
  glm::dvec3 moments(0);
  mesh.for_each_along(edge, [&](HalfEdge side) {
    const Facet& facet = mesh.facets[facet_of(side)];
    const Residuals residual_of(mesh, facet);
    const int start = mesh.place_at(side) == mesh.place_at(edge) ? 0 : 1;
    for (const Probe& probe : facet.probes) {
      const double end = probe.hats[corner_of(side, 1 - start)];
      const double near = probe.hats[corner_of(side, start)] + end;
      const glm::vec4 residual = residual_of(probe);
      moments += glm::dvec3(near * near, near * end, end * end) *
                 double{probe.weight * glm::dot(residual, residual)};
    }
  });
  const double mean = moments.y / moments.x;
  const double spread = std::sqrt(std::max(moments.z / moments.x - mean * mean, 0.0));
  if (!(spread < kNarrowBand)) return {};
  if (mean < 3 * spread) return mean + 3 * spread;
  return mean > 1 - 3 * spread ? mean - 3 * spread : mean;
}

}  // namespace

Split find_best_split(const SplitMesh& mesh, const SurfaceProbes& surface, const FitErrors& errors,
                      HalfEdge edge) {
  Split best{edge};
  const uint32_t cost = mesh.cost_of_split(edge);
  if (cost == 0) return best;
  double resolution = 0;
  float weight = 0;
  mesh.for_each_along(edge, [&](HalfEdge side) {
    resolution = std::max(resolution, mesh.resolution_of(mesh.facets[facet_of(side)].source));
    weight += errors.facets[facet_of(side)].weight;
  });
  const double length = glm::distance(mesh.position_at(edge), mesh.position_at(edge, 1));
  const Promise promise = sum_promise(mesh, errors, edge);
  std::vector<Trial> trials;
  trials.reserve(kShares.size() + 5);
  const auto add_trial = [&](double share, double credit) {
    if (std::min(share, 1 - share) * length > 4 * resolution)
      trials.push_back({share, static_cast<float>(credit)});
  };
  for (const double share : kShares) add_trial(share, promise.halving * 4 * share * (1 - share));
  if (const auto band = promise.anywhere > 0 ? find_band(mesh, edge) : std::nullopt)
    add_trial(*band, 2 * promise.anywhere);
  const std::vector<Cut> cuts = find_cuts(mesh, surface, edge);
  for (const Cut& cut : cuts)
    trials.push_back({cut.share + cut.side * cut.clearance, promise.halving, &cut});
  measure_trials(mesh, errors, edge, trials);

  for (const Trial& trial : trials) {
    float gain = trial.gain > kLeastEvidence * trial.noise ? trial.gain - trial.noise : 0;
    gain += trial.credit;
    if (trial.cut != nullptr) gain *= trial.is_step() ? kWeightOfSteps : kWeightOfCuts;
    const uint32_t vertices = trial.is_step() ? 2 * cost : cost;
    const float score = gain / static_cast<float>(vertices);
    if (score <= best.score || gain < weight * kFaintest ||
        is_crowded(mesh, edge, trial, resolution / 4))
      continue;
    const float evidence = std::max(trial.gain / (trial.noise + 1e-30F), promise.evidence);
    best = {edge, score, vertices, evidence, trial.share, {}};
    if (trial.cut != nullptr) best.cut = *trial.cut;
  }
  return best;
}

void make_split(const Split& split, SplitMesh& mesh) {
  if (!split.cut) {
    mesh.split(split.edge, split.share);
    return;
  }
  const Cut& cut = *split.cut;
  if (cut.side != 0) {
    mesh.split(split.edge, split.share, cut.facing * static_cast<float>(cut.side));
    return;
  }
  const double after = cut.share + cut.clearance;
  mesh.split(split.edge, after, cut.facing);
  mesh.split(split.edge, (cut.share - cut.clearance) / after, -cut.facing);
}

}  // namespace vbake
