// Assimp's own step takes the square of the number of faces that meet at a point, as at the tip of
// a cone.
#include "io/import/smooth_normals.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <span>
#include <vector>

#include "io/import/convert.h"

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

// The vertices of points and lines get no number.
void add_face_normals(aiMesh& mesh) {
  mesh.mNormals = new aiVector3D[mesh.mNumVertices];  // the mesh owns it
  std::fill_n(mesh.mNormals, mesh.mNumVertices,
              aiVector3D(std::numeric_limits<float>::quiet_NaN()));
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    const auto at = [&](size_t corner) { return mesh.mVertices[face.mIndices[corner]]; };
    const aiVector3D normal = ((at(1) - at(0)) ^ (at(2) - at(0))).NormalizeSafe();
    for (const unsigned vertex : std::span(face.mIndices, 3)) mesh.mNormals[vertex] = normal;
  }
}

}  // namespace

void add_smooth_normals(aiMesh& mesh, double crease_degrees) {
  add_face_normals(mesh);
  std::vector<Corner> corners;
  Extent bounds;
  for (uint32_t v = 0; v < mesh.mNumVertices; ++v) {
    const Corner corner{to_glm(mesh.mVertices[v]), to_glm(mesh.mNormals[v]), v};
    bounds.add(corner.position);
    if (std::isfinite(squared(corner.position) + squared(corner.normal))) corners.push_back(corner);
  }
  const float least_cosine = crease_degrees < kNoCreaseDegrees
                                 ? std::cos(AI_DEG_TO_RAD(static_cast<float>(crease_degrees)))
                                 : -2;
  const CornerTree tree(corners, kReachShare * glm::distance(bounds.low, bounds.high),
                        least_cosine);
#pragma omp parallel for schedule(dynamic, 4096)
  for (const Corner& corner : corners) {
    // Rounding can put a face across a crease of 0 degrees from itself.
    const bool is_left_out = squared(corner.normal) < least_cosine;
    const glm::vec3 sum =
        tree.sum_normals(corner) + glm::dvec3(corner.normal) * (is_left_out ? 1.0 : 0.0);
    mesh.mNormals[corner.vertex] = aiVector3D(sum.x, sum.y, sum.z).NormalizeSafe();
  }
}

}  // namespace vbake
