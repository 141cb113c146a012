#include "kernels/bvh/nearest_point.h"

#include <algorithm>
#include <cmath>

#include "kernels/bvh/generic_bvh.h"

namespace vbake::kernel {
namespace {

constexpr uint32_t kNearestWidth = 4;

float squared_length(glm::vec3 v) { return glm::dot(v, v); }

// The barycentrics of the triangle's point that is nearest to the origin.
glm::vec3 nearest_barycentrics(const glm::mat3& corners) {
  const glm::vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  glm::vec3 weights;
  for (int c = 0; c < 3; ++c)
    weights[c] = glm::dot(normal, glm::cross(corners[(c + 1) % 3], corners[(c + 2) % 3]));
  const float sum = weights.x + weights.y + weights.z;
  if (sum > 0 && std::min({weights.x, weights.y, weights.z}) >= 0) return weights / sum;
  weights = {1, 0, 0};
  for (int c = 0; c < 3; ++c) {
    const glm::vec3 edge = corners[(c + 1) % 3] - corners[c];
    const float along = std::clamp(
        -glm::dot(corners[c], edge) / std::max(squared_length(edge), 1e-30F), 0.0F, 1.0F);
    glm::vec3 on_edge(0);
    on_edge[c] = 1 - along;
    on_edge[(c + 1) % 3] = along;
    if (squared_length(corners * on_edge) < squared_length(corners * weights)) weights = on_edge;
  }
  return weights;
}

}  // namespace

struct NearestPoints::Search {
  glm::vec3 position;
  glm::vec3 normal;
  float cost = HUGE_VALF;
  SurfacePoint best{};
};

NearestPoints::NearestPoints(std::span<const glm::vec3> positions,
                             std::span<const glm::vec3> normals,
                             std::span<const glm::uvec3> triangles, float slack, int threads)
    : positions_(positions), normals_(normals), triangles_(triangles), slack_(slack) {
  std::vector<RTCBuildPrimitive> boxes;
  for (const glm::uvec3 t : triangles) {
    const glm::vec3 low = glm::min(positions[t.x], glm::min(positions[t.y], positions[t.z]));
    const glm::vec3 high = glm::max(positions[t.x], glm::max(positions[t.y], positions[t.z]));
    boxes.push_back(
        {low.x, low.y, low.z, 0, high.x, high.y, high.z, static_cast<uint32_t>(boxes.size())});
  }
  bvh_ = std::make_unique<GenericBvh>(boxes, BvhShape{kNearestWidth, 4, 4, 48}, threads);
}

NearestPoints::~NearestPoints() = default;

SurfacePoint NearestPoints::find(glm::vec3 position, glm::vec3 normal) const {
  Search search{position, normal};
  visit(bvh_->root(), search);
  return search.best;
}

void NearestPoints::visit(const GenericNode& node, Search& search) const {
  std::array<float, kNearestWidth> squared_distances{};
  squared_distances.fill(HUGE_VALF);
  for (size_t i = 0; i < node.bounds.size(); ++i) {
    const RTCBounds& box = node.bounds[i];
    squared_distances[i] = squared_length(
        search.position - glm::clamp(search.position, {box.lower_x, box.lower_y, box.lower_z},
                                     {box.upper_x, box.upper_y, box.upper_z}));
  }
  for (const uint32_t item : node.items) {
    const glm::uvec3 t = triangles_[item];
    const glm::mat3 corners(positions_[t.x] - search.position, positions_[t.y] - search.position,
                            positions_[t.z] - search.position);
    const glm::vec3 weights = nearest_barycentrics(corners);
    const glm::vec3 normal_difference =
        glm::mat3(normals_[t.x], normals_[t.y], normals_[t.z]) * weights - search.normal;
    const float cost =
        squared_length(corners * weights) + squared_length(normal_difference * slack_);
    if (cost < search.cost) search = {search.position, search.normal, cost, {item, weights}};
  }
  for (auto nearest = std::ranges::min_element(squared_distances); *nearest < search.cost;
       nearest = std::ranges::min_element(squared_distances)) {
    *nearest = HUGE_VALF;
    visit(*node.children[static_cast<size_t>(nearest - squared_distances.begin())], search);
  }
}

}  // namespace vbake::kernel
