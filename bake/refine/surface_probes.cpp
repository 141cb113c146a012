#include "bake/refine/surface_probes.h"

#include "bake/parallel.h"
#include "bake/refine/huge_triangles.h"
#include "bake/setup/crossings.h"
#include "bake/setup/decals.h"
#include "bake/setup/sides.h"
#include "bake/setup/sites.h"
#include "kernels/transport/survey.h"

namespace vbake {
namespace {

constexpr uint32_t kPathsPerProbe = 8;
constexpr uint32_t kTriesPerBatch = 2048;
constexpr uint32_t kPointsForUnits = 4096;
constexpr float kAoUnit = 2;
constexpr float kBrightest = 32;  // times the mean: a lamp's hot spot must not take every vertex
constexpr double kTriesOfSurvey = 4;  // what its guess counts for, beside a facet's own tries
constexpr double kLeastKeptShare = 0.15;

// The squared error that a facet may be hiding, as a share of its noise, of its corners' squared
// range, and of the squared mean light. The last two fade as probes fail to find it.
constexpr double kHiddenInNoise = 0.3;
constexpr double kHiddenInRange = 0.03;
constexpr double kHiddenAnywhere = 0.003;

double area_of(const glm::dmat3& corners) {
  return glm::length(glm::cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
}

}  // namespace

SurfaceProbes::SurfaceProbes(RefineInput& input, const RefineOptions& options)
    : input_(input),
      does_hidden_count_(options.does_hidden_count),
      bvh_(input.scene.build_bvh(options.isa)) {
  KernelScene& scene = input.scene;
  turn_to_baked_sides(scene, scene.world(bvh_.get()));
  sites_ = assign_sites(scene.mesh);
  stop_decals_casting(scene.mesh, sites_, *bvh_);
  const kernel::World world = scene.world(bvh_.get());
  Crossings crossings = find_crossings(scene.mesh, *bvh_);
  const Survey survey =
      survey_surface(scene, sites_, crossings.crossed, world, options.isa, nullptr);
  crossed_ = std::move(crossings.crossed);
  setup_rays_ = crossings.rays + survey.rays;
  list_sources(survey.triangles);
  prober_.emplace(scene, world, options.isa, options.sky);
  units_ = options.does_light_count ? glm::vec4(glm::vec3(measure_mean_light()), kAoUnit)
                                    : glm::vec4(glm::vec3(HUGE_VALF), 1);
}

// The kernels' triangles are in the order of the asset's.
void SurfaceProbes::list_sources(std::span<const TrianglePlan> plans) {
  const Mesh& mesh = traced();
  sources_.resize(input_.triangles.size());
  double seen_area = 0;
  for (uint32_t s = 0, t = 0; s < sources_.size() && t < plans.size(); ++s) {
    const uint32_t* vertices = mesh.triangles[t].vertex;
    const glm::uvec3 own = input_.triangles[s];
    if (!std::ranges::is_permutation(std::span(vertices, 3), std::array{own.x, own.y, own.z}))
      continue;
    const glm::dmat3 corners(mesh.position(own.x), mesh.position(own.y), mesh.position(own.z));
    const double area = area_of(corners);
    const double near_share = area > kHugeArea ? estimate_near_area(corners) / area : 1;
    const float factor =
        input_.use_of(s) == SourceUse::kRefined ? input_.parts[input_.part_of(own.x)].factor : 0;
    sources_[s] = {t, static_cast<float>(area * factor), plans[t].seen,
                   static_cast<float>(near_share)};
    seen_area += area * near_share * plans[t++].seen;
  }
  for (Source& source : sources_)
    source.area = seen_area > 0 ? static_cast<float>(source.area / seen_area) : 0;
}

// The illumination counts by its mean, so that its brightness does not matter.
float SurfaceProbes::measure_mean_light() const {
  const auto weight_of = [](const Source& source) {
    return source.area * source.near_share * source.seen;
  };
  double total = 0;
  for (const Source& source : sources_) total += weight_of(source);
  std::vector<MeshPoint> points;
  double sum = 0;
  for (const Source& source : sources_) {
    sum += weight_of(source);
    for (auto i = static_cast<uint32_t>(points.size()); (i + 0.5) * total < kPointsForUnits * sum;
         ++i)
      points.push_back({source.triangle, sobol_triangle_point(0, i)});
  }
  const std::vector<float> seen = prober_->look(points, 0);
  const std::vector<ProbedLight> probed = prober_->trace(points, kPathsPerProbe / 2, 0);
  glm::dvec2 mean(0);
  for (size_t i = 0; i < points.size(); ++i) {
    if (seen[i] > 0) mean += glm::dvec2(glm::length(glm::dvec3(probed[i].light)), 1);
  }
  return mean.x > 0 ? std::max(static_cast<float>(mean.x / mean.y), 1e-20F) : 1;
}

const kernel::Triangle* SurfaceProbes::crossed_triangle(uint32_t source) const {
  const uint32_t triangle = sources_[source].triangle;
  return triangle != VB_NONE && crossed_[triangle] ? &traced().triangles[triangle] : nullptr;
}

kernel::Ray SurfaceProbes::ray_above(const kernel::Triangle& triangle, glm::dvec3 start,
                                     glm::dvec3 direction, double length) const {
  const glm::dvec3 lift = from_kernel(triangle.normal) * (4 * traced().ray_offset(triangle));
  return {to_kernel(start + lift), 0, to_kernel(direction), static_cast<float>(length),
          traced().surfaces[triangle.surface].levels};
}

SurfaceProbes::Need SurfaceProbes::estimate_need(const SplitMesh& mesh, const Facet& facet,
                                                 const FacetError& error) const {
  const Source& source = sources_[facet.source];
  const double area = source.area * facet.share();
  double guess = area * source.seen;
  if (!(guess > 0)) return {};
  if (source.near_share != 1) {
    const glm::dmat3 corners = mesh.corners_of(facet.source) * facet.at;
    guess *= estimate_near_area(corners) / std::max(area_of(corners), 1e-30);
  }
  const double tries = facet.density * facet.share();
  const auto probes = static_cast<double>(facet.probes.size());
  const double weight = glm::mix(guess, double{error.weight}, tries / (tries + kTriesOfSurvey));
  const auto [a, b, c] = std::array{mesh.values[facet.sites.x], mesh.values[facet.sites.y],
                                    mesh.values[facet.sites.z]};
  const double range =
      std::min(glm::distance(glm::max(a, glm::max(b, c)), glm::min(a, glm::min(b, c))), 1.0F);
  // What is partly hidden has something near it.
  const double anywhere = kHiddenAnywhere * (4 - 3 * std::min(source.seen, 1.0F));
  const double promise =
      std::max(error.excess(), 0.0F) + kHiddenInNoise * error.noise +
      weight * (kHiddenInRange * range * range / (1 + probes / 10) + anywhere / (1 + probes));
  return {static_cast<float>(promise), static_cast<float>(probes),
          static_cast<float>(std::clamp((probes + 1) / (tries + 1.5), kLeastKeptShare, 1.0)),
          static_cast<float>(weight / area)};
}

std::vector<SurfaceProbes::Tries> SurfaceProbes::share_out(const SplitMesh& mesh,
                                                           const FitErrors& errors,
                                                           double count) const {
  std::vector<Need> needs(mesh.facets.size());
  parallel_for_batched(needs.size(), [&](size_t f) {
    const Facet& facet = mesh.facets[f];
    // A piece of a source may have changed since the fit.
    const bool is_known = facet.share() == 1 && f < errors.facets.size();
    needs[f] = estimate_need(mesh, facet, is_known ? errors.facets[f] : measure_facet(mesh, facet));
  });
  // Facets are filled up to a multiple of their promise, which Newton's method finds from above.
  double level = 1e300;
  const auto lacking = [&](size_t f) {
    return std::max(level * needs[f].promise - needs[f].probes, 0.0);
  };
  const auto sum_of_lacking = [&](float Need::*field) {
    return parallel_sum(needs.size(),
                        [&](size_t f) { return lacking(f) > 0 ? needs[f].*field : 0.0; });
  };
  for (int step = 0; step < 4; ++step) {
    const double promise = sum_of_lacking(&Need::promise);
    if (promise == 0) return {};
    level = (count + sum_of_lacking(&Need::probes)) / promise;
  }
  std::vector<Tries> tries;
  for (uint32_t f = 0; f < needs.size(); ++f) {
    const auto whole = static_cast<uint32_t>(lacking(f) / needs[f].kept +
                                             kernel::random_number(kernel::mix_bits(round_), f));
    if (whole > 0) tries.push_back({f, whole, needs[f].seen});
  }
  return tries;
}

SurfaceProbes::DrawnPoints SurfaceProbes::draw_points(const SplitMesh& mesh,
                                                      std::span<const Tries> batch,
                                                      uint32_t seed) const {
  DrawnPoints drawn;
  for (const Tries& tries : batch) {
    const Facet& facet = mesh.facets[tries.facet];
    const Source& source = sources_[facet.source];
    const uint32_t own_seed = kernel::mix_bits(seed + tries.facet);
    int first = 0;  // the kernels' triangle starts at this corner
    while (input_.triangles[facet.source][first] != traced().triangles[source.triangle].vertex[0])
      ++first;
    for (uint32_t i = 0; i < tries.count; ++i) {
      NearPoint point{from_kernel(sobol_triangle_point(own_seed, i)) * 0.9997F + 1e-4F};
      if (source.near_share != 1)
        point = draw_near_point(mesh.corners_of(facet.source) * facet.at, point.hats,
                                kernel::mix_bits(own_seed + i));
      const glm::vec3 at = facet.at * point.hats;
      drawn.points.push_back(
          {source.triangle, {at[first], at[(first + 1) % 3], at[(first + 2) % 3]}});
      drawn.probes.push_back({point.hats, static_cast<float>(point.weight)});
    }
  }
  return drawn;
}

void SurfaceProbes::set_light(const ProbedLight& probed, Probe& probe) const {
  const glm::vec4 scale =
      1.0F / units_ / std::max(glm::length(probed.light / units_) / kBrightest, 1.0F);
  probe.light = probed.light * scale;
  probe.noise = glm::dot(probed.noise * scale, probed.noise * scale);
}

// A facet's old and new tries are pooled, each standing for an equal share of its area.
void SurfaceProbes::try_points(SplitMesh& mesh, std::span<const Tries> batch) const {
  const uint32_t seed = kernel::mix_bits(kernel::mix_bits(round_) + batch[0].facet);
  const DrawnPoints drawn = draw_points(mesh, batch, seed);
  const std::vector<float> seen = prober_->look(drawn.points, seed);
  std::vector<MeshPoint> kept;
  std::vector<std::pair<Facet*, Probe>> probes;
  uint32_t point = 0;
  for (const Tries& tries : batch) {
    Facet& facet = mesh.facets[tries.facet];
    const double before = facet.density * facet.share();
    facet.density = (before + tries.count) / facet.share();
    for (Probe& probe : facet.probes)
      probe.weight *= static_cast<float>(before / (before + tries.count));
    const auto area = static_cast<float>(sources_[facet.source].area / facet.density);
    for (const uint32_t end = point + tries.count; point < end; ++point) {
      const float weight = drawn.probes[point].weight *
                           std::max(seen[point], does_hidden_count_ ? VB_SEEN_INDOORS : 0);
      if (!(weight > kernel::random_number(~seed, point) * tries.seen)) continue;
      kept.push_back(drawn.points[point]);
      probes.push_back({&facet, {drawn.probes[point].hats, area * std::max(weight, tries.seen)}});
    }
  }
  const std::vector<ProbedLight> probed = prober_->trace(kept, kPathsPerProbe, seed);
  for (size_t i = 0; i < probes.size(); ++i)
    set_light(probed[i], probes[i].first->probes.emplace_back(probes[i].second));
}

void SurfaceProbes::add(SplitMesh& mesh, const FitErrors& errors, double count) {
  ++round_;
  const std::vector<Tries> tries = share_out(mesh, errors, count);
  std::vector<std::span<const Tries>> batches;
  for (size_t first = 0, i = 0, size = 0; i < tries.size(); ++i) {
    size += tries[i].count;
    if (size < kTriesPerBatch && i + 1 < tries.size()) continue;
    batches.push_back(std::span(tries).subspan(first, i + 1 - first));
    first = i + 1;
    size = 0;
  }
  parallel_for(batches.size(), [&](size_t batch) { try_points(mesh, batches[batch]); });
}

}  // namespace vbake
