// Vertices can only hold light that is linear within each triangle. A test takes two points of one,
// and finds how far the light halfway between them is from their mean.
#include "bake/setup/coarse_parts.h"

#include <map>
#include <numeric>

#include "bake/parallel.h"
#include "bake/setup/prober.h"

namespace vbake {
namespace {

constexpr uint32_t kBendTests = 512;
constexpr uint32_t kPathsPerTestPoint = 16;
constexpr double kCoarseBend = 0.04;   // root mean square, as a share of the mean light
constexpr double kBendEvidence = 2.5;  // standard errors
constexpr double kNamedShare = 0.2;    // of the squared bends of the worst part
constexpr double kLargestTestedArea = 0.25;

// Each test's two points, and then the one between them. Triangles are picked by their seen area.
std::vector<MeshPoint> pick_test_points(const Mesh& mesh, std::span<const TrianglePlan> plans) {
  std::vector<double> sums(mesh.triangles.size());
  parallel_for_batched(sums.size(), [&](size_t t) {
    if (!mesh.has_sites(mesh.triangles[t]) || kernel::is_point(&mesh.triangles[t])) return;
    sums[t] = std::min(mesh.area(mesh.triangles[t]), kLargestTestedArea) *
              (plans.empty() ? 1 : plans[t].seen);
  });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  std::vector<MeshPoint> points;
  for (uint32_t test = 0; test < kBendTests && sums.back() > 0; ++test) {
    const auto t = static_cast<uint32_t>(
        std::ranges::upper_bound(sums, sums.back() * (test + 0.5) / kBendTests) - sums.begin());
    const auto inside = [&](uint32_t seed, uint32_t index) {
      return sobol_triangle_point(seed, index) * 0.997F + kernel::grey(0.001F);
    };
    const kernel::Vec3 first = inside(0, test);
    const kernel::Vec3 second = inside(test + 1, 0);
    points.insert(points.end(), {{t, first}, {t, second}, {t, (first + second) * 0.5F}});
  }
  return points;
}

}  // namespace

CoarseParts find_coarse_parts(const KernelScene& scene, kernel::World world,
                              std::span<const TrianglePlan> plans, kernel::Isa isa) {
  world.constants.bounces = 0;
  const Prober prober(scene, world, isa, glm::vec3(0));
  // Setup knows no colour of a plain sky, for which `ao` stands.
  const auto light_of = [&](const ProbedLight& probed) {
    return glm::dvec3(probed.light) + (scene.sky.map.empty() ? double{probed.light.w} : 0.0);
  };
  const std::vector<MeshPoint> points = pick_test_points(scene.mesh, plans);
  const std::vector<float> seen = prober.look(points, 0);
  // The product of two independent estimates has no share of their noise.
  std::array<std::vector<ProbedLight>, 2> probed;
  parallel_for(2, [&](size_t i) {
    probed[i] =
        prober.trace(points, kPathsPerTestPoint, kernel::mix_bits(static_cast<uint32_t>(i + 1)));
  });
  std::map<uint32_t, double> by_part;
  double tests = 0;
  double light = 0;
  double sum = 0;
  double squares = 0;
  for (size_t p = 0; p < points.size(); p += 3) {
    if (std::min({seen[p], seen[p + 1], seen[p + 2]}) == 0) continue;
    const auto bend = [&](const std::vector<ProbedLight>& own) {
      light += glm::length(light_of(own[p + 2])) / 2;
      return light_of(own[p + 2]) - (light_of(own[p]) + light_of(own[p + 1])) / 2.0;
    };
    const double square = glm::dot(bend(probed[0]), bend(probed[1]));
    by_part[scene.mesh.part_of(points[p].triangle)] += square;
    ++tests;
    sum += square;
    squares += square * square;
  }
  CoarseParts coarse{{}, prober.rays()};
  if (sum * tests <= kCoarseBend * kCoarseBend * light * light ||
      sum <= kBendEvidence * std::sqrt(squares))
    return coarse;
  for (const auto& [part, own] : by_part) coarse.parts.push_back(part);
  std::ranges::stable_sort(coarse.parts, std::greater(),
                           [&](uint32_t part) { return by_part[part]; });
  const double least = kNamedShare * by_part[coarse.parts.front()];
  std::erase_if(coarse.parts, [&](uint32_t part) { return by_part[part] < least; });
  return coarse;
}

}  // namespace vbake
