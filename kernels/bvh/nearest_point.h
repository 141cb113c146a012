#pragma once

#include <glm/glm.hpp>
#include <memory>
#include <span>

namespace vbake::kernel {

struct SurfacePoint {
  size_t triangle = 0;
  glm::vec3 weights{1, 0, 0};
};

class NearestPoints {
 public:
  // There must be a triangle, and the arrays must outlive this object. Faces whose distances differ
  // by less than about `slack`, as at a hard edge, are told apart by their normals.
  NearestPoints(std::span<const glm::vec3> positions, std::span<const glm::vec3> normals,
                std::span<const glm::uvec3> triangles, float slack, int threads);
  NearestPoints(const NearestPoints&) = delete;
  NearestPoints& operator=(const NearestPoints&) = delete;
  ~NearestPoints();

  SurfacePoint find(glm::vec3 position, glm::vec3 normal) const;

 private:
  struct Search;
  void visit(const struct GenericNode& node, Search& search) const;

  std::span<const glm::vec3> positions_;
  std::span<const glm::vec3> normals_;
  std::span<const glm::uvec3> triangles_;
  float slack_;
  std::unique_ptr<class GenericBvh> bvh_;
};

}  // namespace vbake::kernel
