#include "bake/setup/survey.h"

#include "bake/parallel.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/world.h"

namespace vbake {
namespace {

constexpr double kRaysPerTriangle = 2;  // plus as many again, shared out by area
constexpr double kMinExtraRays = 16384;
constexpr double kSizePadding = 0.5;   // as a share of the mean triangle size
constexpr double kMinKeptShare = 0.2;  // bounds the survey rays that one kept point can cost

struct SurveyTally {
  float seen = 0;     // the mean of the rays' seen_weight
  float escaped = 0;  // the share of rays that escaped
  uint32_t rays = 0;
};

std::vector<SurveyTally> trace_survey_rays(const Mesh& mesh, const kernel::World& world) {
  double area = 0;
  for (const kernel::Triangle& triangle : mesh.triangles)
    area += mesh.has_sites(triangle) ? mesh.area(triangle) : 0;
  const double extra =
      std::max(kRaysPerTriangle * static_cast<double>(mesh.triangles.size()), kMinExtraRays);
  std::vector<SurveyTally> tallies(mesh.triangles.size());
  parallel_for_batched(tallies.size(), [&](size_t t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    if (!mesh.has_sites(triangle) || kernel::is_point(&triangle)) return;
    const auto count = static_cast<uint32_t>(
        kRaysPerTriangle + std::min(extra * mesh.area(triangle) / area + 0.5, 4096.0));
    const kernel::Patch whole{};
    const uint32_t seed = kernel::mix_bits(static_cast<uint32_t>(t));
    for (uint32_t i = 0; i < count; ++i) {
      kernel::LightPath path = kernel::start_path(
          &world, &triangle, kernel::patch_point(&world, &whole, seed, i), seed, i);
      const float weight = kernel::seen_weight(&world, &path);
      tallies[t].seen += weight / static_cast<float>(count);
      tallies[t].escaped += weight == 1 ? 1 / static_cast<float>(count) : 0;
      tallies[t].rays += path.rays;
    }
  });
  return tallies;
}

// A triangle's own few rays give a noisy estimate, so it is blended with its neighbours' mean.
void blend_with_neighbours(const Mesh& mesh, uint32_t sites, std::vector<SurveyTally>& tallies) {
  std::vector<glm::vec3> around(sites, glm::vec3(0));
  for (size_t t = 0; t < tallies.size(); ++t) {
    if (!mesh.has_sites(mesh.triangles[t])) continue;
    for (const uint32_t vertex : mesh.triangles[t].vertex)
      around[mesh.vertices[vertex].site] += glm::vec3(tallies[t].seen, tallies[t].escaped, 1);
  }
  for (size_t t = 0; t < tallies.size(); ++t) {
    if (!mesh.has_sites(mesh.triangles[t])) continue;
    glm::vec3 sum(0);
    for (const uint32_t vertex : mesh.triangles[t].vertex)
      sum += around[mesh.vertices[vertex].site];
    const float own =
        static_cast<float>(tallies[t].rays) / static_cast<float>(tallies[t].rays + 16);
    tallies[t].seen = glm::mix(sum.x / sum.z, tallies[t].seen, own);
    tallies[t].escaped = glm::mix(sum.y / sum.z, tallies[t].escaped, own);
  }
}

}  // namespace

Survey survey_surface(const Mesh& mesh, uint32_t sites, const kernel::World& world) {
  std::vector<SurveyTally> tallies = trace_survey_rays(mesh, world);
  blend_with_neighbours(mesh, sites, tallies);

  // The error, a sum of area * seen / samples, is least with samples in proportion to sqrt(area *
  // seen). Each triangle's size is padded, since small parts are looked at closely.
  double sizes = 0;
  double weights = 1e-30;
  for (size_t t = 0; t < tallies.size(); ++t) {
    sizes += std::sqrt(mesh.area(mesh.triangles[t]) * tallies[t].seen);
    weights += std::sqrt(tallies[t].seen);
  }
  const double padding = kSizePadding * sizes / weights;
  Survey survey{std::vector<TrianglePlan>(tallies.size()), 0};
  double total = 0;
  for (size_t t = 0; t < tallies.size(); ++t) {
    const auto [seen, escaped, rays] = tallies[t];
    survey.rays += rays;
    if (seen < 0.01F * VB_SEEN_INDOORS || kernel::is_point(&mesh.triangles[t])) continue;
    // Where few survey rays escape, the ceiling is lowered so that indoor points are still kept.
    const float ceiling = std::clamp(10 * escaped, VB_SEEN_INDOORS, 1.0F);
    const double kept = (escaped * ceiling + (seen - escaped)) / ceiling;
    const double samples = (std::sqrt(mesh.area(mesh.triangles[t])) + padding) * std::sqrt(seen);
    const double points = samples / std::max(kept, kMinKeptShare) / VB_SAMPLES_PER_POINT;
    survey.triangles[t] = {static_cast<float>(points), ceiling};
    total += points * kept * VB_SAMPLES_PER_POINT;
  }
  for (TrianglePlan& plan : survey.triangles) {
    if (plan.points > 0) plan.points = static_cast<float>(plan.points * (sites / total));
  }
  return survey;
}

}  // namespace vbake
