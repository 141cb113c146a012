#include "kernels/bvh/turned_boxes.h"

#include <glm/ext/matrix_transform.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include "kernels/bvh/triangle_boxes.h"

namespace vbake::kernel {
namespace {

// A ray enters a box in proportion to its area. Turned boxes take three times as long to test, so
// they are tried only where a ray enters many children, and kept only where it then enters few.
constexpr double kManyChildren = 3;
constexpr double kFewOfThose = 0.25;

double half_area(glm::dvec3 size) { return size.x * size.y + size.y * size.z + size.z * size.x; }

template <class Visit>
void for_each_triangle(const Geometry& geometry, const GenericNode& node, const Visit& visit) {
  for (const uint32_t triangle : node.items) visit(corners_of(geometry, triangle));
  for (const GenericNode* child : node.children) for_each_triangle(geometry, *child, visit);
}

// The mean of the triangles' longest edges, and their mean normal, whichever way each points.
glm::mat3 choose_axes(const Geometry& geometry, const GenericNode& node) {
  glm::dvec3 along(0);
  glm::dvec3 normal(0);
  const auto add = [](glm::dvec3& sum, glm::dvec3 v) { sum += glm::dot(sum, v) < 0 ? -v : v; };
  for_each_triangle(geometry, node, [&](const Corners& corners) {
    const auto& [a, b, c] = corners;
    const std::array edges{b - a, c - b, a - c};
    add(along, *std::ranges::max_element(edges, {}, [](glm::vec3 e) { return glm::dot(e, e); }));
    add(normal, area_vector_of(corners));
  });
  const glm::dvec3 across = glm::cross(normal, along);
  if (!std::isnormal(glm::length(across))) return glm::identity<glm::mat3>();
  return {glm::normalize(along), glm::normalize(across), glm::normalize(glm::cross(along, across))};
}

// Returns half of the box's area.
template <size_t kWidth>
double fit_box(const Geometry& geometry, const GenericNode& node, size_t lane,
               TurnedBoxes<kWidth>& boxes) {
  const glm::mat3 axes = choose_axes(geometry, node);
  glm::vec3 low(VB_FAR);
  glm::vec3 high(-VB_FAR);
  for_each_triangle(geometry, node, [&](const Corners& corners) {
    const float padding = kTurnedBoxPadding * largest_coordinate(corners);
    for (const glm::vec3 corner : corners) {
      low = glm::min(low, corner * axes - padding);
      high = glm::max(high, corner * axes + padding);
    }
  });
  for (glm::length_t own = 0; own < 3; ++own) {
    for (glm::length_t world = 0; world < 3; ++world)
      boxes.axes[world][own][lane] = axes[own][world];
    boxes.low[own][lane] = low[own];
    boxes.high[own][lane] = high[own];
  }
  return half_area(high - low);
}

}  // namespace

template <size_t kWidth>
std::unique_ptr<TurnedBoxes<kWidth>> fit_turned_boxes(const Geometry& geometry,
                                                      const GenericNode& node) {
  glm::vec3 low(VB_FAR);
  glm::vec3 high(-VB_FAR);
  double upright = 0;
  for (const RTCBounds& box : node.bounds) {
    const glm::vec3 own_low(box.lower_x, box.lower_y, box.lower_z);
    const glm::vec3 own_high(box.upper_x, box.upper_y, box.upper_z);
    upright += half_area(own_high - own_low);
    low = glm::min(low, own_low);
    high = glm::max(high, own_high);
  }
  if (upright < kManyChildren * half_area(high - low)) return nullptr;
  auto boxes = std::make_unique<TurnedBoxes<kWidth>>();
  double turned = 0;
  for (size_t lane = 0; lane < node.children.size(); ++lane)
    turned += fit_box(geometry, *node.children[lane], lane, *boxes);
  return turned < kFewOfThose * upright ? std::move(boxes) : nullptr;
}

template std::unique_ptr<TurnedBoxes<8>> fit_turned_boxes(const Geometry&, const GenericNode&);
template std::unique_ptr<TurnedBoxes<16>> fit_turned_boxes(const Geometry&, const GenericNode&);

}  // namespace vbake::kernel
