#include "bake/scene/kernel_space.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kernels/transport/world.h"

namespace vbake {
namespace {

constexpr size_t kSampledTriangles = 4096;
constexpr double kBulkShare = 0.75;   // of the triangles
constexpr double kBulkMargin = 4;     // triangles this many times as far out still belong to it
constexpr double kOutlierRatio = 16;  // the whole must be this many times as large as its bulk
constexpr double kMaxRatio = 1e5;     // keeps the whole well within the horizon

double quantile(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

// The bounds of the triangles that lie around the median one.
std::optional<Bounds> measure_bulk(const Scene& asset) {
  std::vector<glm::uvec3> sampled;
  for (size_t t = 0; t < asset.triangles.size();
       t += asset.triangles.size() / kSampledTriangles + 1) {
    if (area_vector(asset, asset.triangles[t]) != glm::dvec3(0))
      sampled.push_back(asset.triangles[t]);
  }
  if (sampled.empty()) return {};
  std::vector<double> values(sampled.size());
  glm::dvec3 median(0);
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(sampled, values.begin(),
                           [&](glm::uvec3 t) { return asset.positions[t.x][axis]; });
    median[axis] = quantile(values, 0.5);
  }
  const auto reach_of = [&](glm::uvec3 t) {
    return std::max({glm::distance(asset.positions[t.x], median),
                     glm::distance(asset.positions[t.y], median),
                     glm::distance(asset.positions[t.z], median)});
  };
  std::ranges::transform(sampled, values.begin(), reach_of);
  const double radius = kBulkMargin * quantile(values, kBulkShare);
  Bounds bulk{median, median};
  for (const glm::uvec3 t : sampled) {
    for (int corner = 0; corner < 3 && reach_of(t) <= radius; ++corner) {
      bulk.low = glm::min(bulk.low, asset.positions[t[corner]]);
      bulk.high = glm::max(bulk.high, asset.positions[t[corner]]);
    }
  }
  return bulk;
}

}  // namespace

KernelSpace::KernelSpace(const Bounds& bounds)
    : centre(bounds.centre()), scale(1 / bounds.diagonal()), lowest(bounds.low.y) {}

float KernelSpace::max_distance(std::optional<double> distance) const {
  return distance ? static_cast<float>(std::clamp(*distance * scale, 1e-20, double{VB_FAR}))
                  : VB_FAR;
}

// The result is clamped because unused vertices and the ground may lie anywhere.
glm::vec3 KernelSpace::to_kernel(glm::dvec3 position) const {
  return glm::clamp((position - centre) * scale, -double{VB_HORIZON}, double{VB_HORIZON});
}

float KernelSpace::ground_height(std::optional<double> height) const {
  const float level = to_kernel({0, height.value_or(lowest), 0}).y;
  return level - std::max(kHairline / 2, VB_ROUNDING * std::abs(level));
}

KernelSpace fit_kernel_space(const Scene& asset, const Bounds& bounds) {
  KernelSpace space(bounds);
  const Bounds bulk = measure_bulk(asset).value_or(bounds);
  if (bounds.diagonal() < kOutlierRatio * bulk.diagonal()) return space;
  space.centre = bulk.centre();
  space.scale = 1 / std::max(bulk.diagonal(), bounds.diagonal() / kMaxRatio);
  space.reach =
      (glm::distance(space.centre, bounds.centre()) + bounds.diagonal() / 2) * space.scale;
  return space;
}

}  // namespace vbake
