#include "kernels/bvh/triangle_boxes.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <utility>

#include "kernels/bvh/simd_tree.h"

namespace vbake::kernel {

Corners corners_of(const Geometry& geometry, uint t) {
  const auto corner = [&](size_t c) {
    const float* xyz = geometry.vertices[geometry.triangles[t].vertex[c]].position;
    return glm::vec3(xyz[0], xyz[1], xyz[2]);
  };
  return {corner(0), corner(1), corner(2)};
}

glm::dvec3 area_vector_of(const Corners& corners) {
  return glm::cross(glm::dvec3(corners[1]) - glm::dvec3(corners[0]),
                    glm::dvec3(corners[2]) - glm::dvec3(corners[0]));
}

glm::vec3 leaf_normal_of(const Corners& corners) { return glm::normalize(area_vector_of(corners)); }

float largest_coordinate(const Corners& corners) {
  const glm::vec3 most = glm::max(abs(corners[0]), glm::max(abs(corners[1]), abs(corners[2])));
  return std::max({most.x, most.y, most.z});
}

std::vector<RTCBuildPrimitive> list_triangle_boxes(const Geometry& geometry, Casting casting,
                                                   int threads) {
  std::vector<RTCBuildPrimitive> boxes;
  if (std::ranges::count(geometry.surfaces, casting, &Surface::casting) == 0) return boxes;
  boxes.reserve(geometry.triangles.size());
  for (uint t = 0; t < geometry.triangles.size(); ++t) {
    if (geometry.surfaces[geometry.triangles[t].surface].casting == casting)
      boxes.emplace_back().primID = t;
  }
#pragma omp parallel for num_threads(threads)
  for (RTCBuildPrimitive& box : boxes) {
    const uint t = std::exchange(box.primID, VB_NONE);
    const Corners corners = corners_of(geometry, t);
    if (area_vector_of(corners) == glm::dvec3(0)) continue;
    const float padding = kBoxPadding * largest_coordinate(corners);
    const glm::vec3 low = glm::min(corners[0], glm::min(corners[1], corners[2])) - padding;
    const glm::vec3 high = glm::max(corners[0], glm::max(corners[1], corners[2])) + padding;
    box = {low.x, low.y, low.z, 0, high.x, high.y, high.z, t};
  }
  std::erase_if(boxes, [](const RTCBuildPrimitive& box) { return box.primID == VB_NONE; });
  return boxes;
}

std::array<RTCBounds, 2> split_triangle(const Corners& corners, const RTCBuildPrimitive& box,
                                        glm::length_t axis, float place) {
  std::array lows{glm::vec3(VB_FAR), glm::vec3(VB_FAR)};
  std::array highs{glm::vec3(-VB_FAR), glm::vec3(-VB_FAR)};
  const auto add = [&](size_t side, glm::vec3 point) {
    lows[side] = glm::min(lows[side], point);
    highs[side] = glm::max(highs[side], point);
  };
  for (size_t c = 0; c < 3; ++c) {
    const glm::vec3 from = corners[c];
    const glm::vec3 to = corners[(c + 1) % 3];
    add(from[axis] < place ? 0 : 1, from);
    if ((from[axis] < place) == (to[axis] < place)) continue;
    const glm::vec3 cut = from + (to - from) * ((place - from[axis]) / (to[axis] - from[axis]));
    add(0, cut);
    add(1, cut);
  }
  const float padding = 2 * kBoxPadding * largest_coordinate(corners);  // the cut is rounded too
  const glm::vec3 box_low(box.lower_x, box.lower_y, box.lower_z);
  const glm::vec3 box_high(box.upper_x, box.upper_y, box.upper_z);
  const auto bound = [&](size_t side) {
    glm::vec3 low = glm::max(lows[side] - padding, box_low);
    glm::vec3 high = glm::min(highs[side] + padding, box_high);
    if (glm::any(glm::greaterThan(low, high))) {
      low = glm::min(low, box_high);
      high = glm::max(high, low);
      low[axis] = side == 0 ? box_low[axis] : std::min(place, box_high[axis]);
      high[axis] = side == 0 ? std::max(place, box_low[axis]) : box_high[axis];
    }
    return RTCBounds{low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  };
  return {bound(0), bound(1)};
}

}  // namespace vbake::kernel
