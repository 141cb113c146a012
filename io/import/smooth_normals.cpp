// Comparing all the faces that meet at a point would take the square of their number, as at the tip
// of a cone.
#include "io/import/smooth_normals.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <limits>
#include <span>
#include <vector>

namespace vbake {
namespace {

constexpr float kReachShare = 1e-4F;  // of the mesh's diagonal: vertices this near are one point
constexpr double kNoCreaseDegrees = 175;
constexpr size_t kLeafSize = 16;

struct Corner {
  glm::vec3 position;
  glm::vec3 normal;  // its face's
  uint32_t vertex;
};

struct Extent {
  glm::vec3 low{std::numeric_limits<float>::max()};
  glm::vec3 high{-std::numeric_limits<float>::max()};

  void add(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
};

float squared(glm::vec3 v) { return glm::dot(v, v); }

// A k-d tree of corners, by position and then by normal. Node n has the children 2n and 2n + 1.
class CornerTree {
 public:
  CornerTree(std::span<Corner> corners, float reach, float least_cosine)
      : corners_(corners),
        reach_(reach),
        least_cosine_(least_cosine),
        nodes_(2 * std::bit_ceil(corners.size() / kLeafSize + 1)) {
    build(1, corners);
  }

  // Over the corners that are within reach of `own`, and not across a crease from it.
  glm::dvec3 sum_normals(const Corner& own) const { return sum_normals(own, 1, corners_); }

 private:
  struct Node {
    Extent positions;
    Extent normals;
    glm::dvec3 sum{0};
  };

  void build(size_t index, std::span<Corner> corners) {
    Node& node = nodes_[index];
    for (const Corner& corner : corners) {
      node.positions.add(corner.position);
      node.normals.add(corner.normal);
      node.sum += corner.normal;
    }
    if (corners.size() <= kLeafSize) return;
    const bool is_one_point = squared(node.positions.high - node.positions.low) <= reach_ * reach_;
    const Extent& split = is_one_point ? node.normals : node.positions;
    const glm::vec3 size = split.high - split.low;
    const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    const size_t half = corners.size() / 2;
    std::ranges::nth_element(
        corners, corners.begin() + std::ssize(corners) / 2, {},
        [&](const Corner& c) { return (is_one_point ? c.normal : c.position)[axis]; });
    build(2 * index, corners.first(half));
    build(2 * index + 1, corners.subspan(half));
  }

  glm::dvec3 sum_normals(const Corner& own, size_t index, std::span<const Corner> corners) const {
    const Node& node = nodes_[index];
    const glm::vec3 below = node.positions.low - own.position;
    const glm::vec3 above = own.position - node.positions.high;
    if (squared(glm::max(glm::max(below, above), 0.0F)) > reach_ * reach_) return glm::dvec3(0);
    const glm::vec3 low = node.normals.low * own.normal;
    const glm::vec3 high = node.normals.high * own.normal;
    if (glm::dot(glm::max(low, high), glm::vec3(1)) < least_cosine_) return glm::dvec3(0);
    if (glm::dot(glm::min(low, high), glm::vec3(1)) >= least_cosine_ &&
        squared(glm::min(below, above)) < reach_ * reach_)
      return node.sum;
    if (corners.size() > kLeafSize) {
      return sum_normals(own, 2 * index, corners.first(corners.size() / 2)) +
             sum_normals(own, 2 * index + 1, corners.subspan(corners.size() / 2));
    }
    glm::dvec3 sum(0);
    for (const Corner& other : corners) {
      if (squared(other.position - own.position) < reach_ * reach_ &&
          glm::dot(other.normal, own.normal) >= least_cosine_)
        sum += other.normal;
    }
    return sum;
  }

  std::span<const Corner> corners_;
  float reach_;
  float least_cosine_;
  std::vector<Node> nodes_;
};

// Zero for a vector that has no direction.
glm::vec3 unit_or_zero(glm::dvec3 vector) {
  return std::isnormal(glm::length(vector)) ? glm::normalize(vector) : glm::dvec3(0);
}

bool is_missing(glm::vec3 normal) { return !std::isnormal(squared(normal)); }

// For each vertex, the sum of its triangles' area vectors.
std::vector<glm::dvec3> sum_face_normals(const ImportedMesh& mesh) {
  std::vector<glm::dvec3> sums(mesh.positions.size(), glm::dvec3(0));
  for (size_t first = 0; first < mesh.corners.size(); first += 3) {
    const glm::dvec3 area = mesh.area_vector(first);
    for (const uint32_t vertex : std::span(mesh.corners).subspan(first, 3)) sums[vertex] += area;
  }
  return sums;
}

// Each has the normal of its last triangle that has an area.
std::vector<Corner> list_corners(const ImportedMesh& mesh) {
  std::vector<Corner> corners;
  for (uint32_t v = 0; v < mesh.positions.size(); ++v)
    corners.push_back({mesh.positions[v], glm::vec3(0), v});
  for (size_t first = 0; first < mesh.corners.size(); first += 3) {
    const glm::vec3 normal = unit_or_zero(mesh.area_vector(first));
    for (const uint32_t vertex : std::span(mesh.corners).subspan(first, 3)) {
      if (!is_missing(normal)) corners[vertex].normal = normal;
    }
  }
  std::erase_if(corners, [](const Corner& c) { return !std::isfinite(squared(c.position)); });
  return corners;
}

}  // namespace

void add_smooth_normals(ImportedMesh& mesh, double crease_degrees) {
  mesh.normals.resize(mesh.positions.size(), glm::vec3(0));
  if (std::ranges::none_of(mesh.normals, is_missing)) return;
  std::vector<Corner> corners = list_corners(mesh);
  Extent bounds;
  for (const Corner& corner : corners) bounds.add(corner.position);
  const float least_cosine = crease_degrees < kNoCreaseDegrees
                                 ? std::cos(glm::radians(static_cast<float>(crease_degrees)))
                                 : -2;
  const CornerTree tree(corners, kReachShare * glm::distance(bounds.low, bounds.high),
                        least_cosine);
#pragma omp parallel for schedule(dynamic, 4096)
  for (const Corner& corner : corners) {
    if (!is_missing(mesh.normals[corner.vertex])) continue;
    // Rounding can put a face across a crease of 0 degrees from itself.
    const bool is_left_out = squared(corner.normal) < least_cosine;
    mesh.normals[corner.vertex] = unit_or_zero(
        tree.sum_normals(corner) + glm::dvec3(corner.normal) * (is_left_out ? 1.0 : 0.0));
  }
}

void make_unit_normals(ImportedMesh& mesh) {
  mesh.normals.resize(mesh.positions.size(), glm::vec3(0));
  const std::vector<glm::dvec3> sums = sum_face_normals(mesh);
  for (size_t v = 0; v < sums.size(); ++v) {
    glm::vec3& normal = mesh.normals[v];
    normal = unit_or_zero(is_missing(normal) ? sums[v] : glm::dvec3(normal));
    if (is_missing(normal)) normal = {0, 1, 0};
  }
}

}  // namespace vbake
