#pragma once

#include <glm/vec3.hpp>
#include <optional>
#include <vector>

#include "io/scene.h"
#include "kernels/records.h"

namespace vbake {

// From world space to that of the kernels. Recentring in double, before rounding, makes results
// independent of the asset's units and of where its nodes put it.
struct Frame {
  glm::dvec3 centre{0};
  double scale = 1;
  double lowest = 0;  // the asset's, in world space

  glm::vec3 to_kernel(glm::dvec3 position) const;

  // Just below `height`, or else the lowest vertex, so that a floor lying on the ground is seen.
  float ground_height(std::optional<double> height) const;
};

// A scene as the kernels read it. Vertices keep their order; triangles with no area are left out.
struct Mesh {
  Frame frame;
  std::vector<kernel::Vertex> vertices;
  std::vector<kernel::Triangle> triangles;
  std::vector<kernel::Vec4> albedos;

  glm::vec3 position(uint32_t vertex) const { return to_glm(vertices[vertex].position); }
  glm::vec3 normal(uint32_t vertex) const { return to_glm(vertices[vertex].normal); }

  // The edge from a corner to the next one, and the one after that for `step` 2.
  glm::vec3 edge(const kernel::Triangle& triangle, size_t corner, size_t step = 1) const {
    return position(triangle.vertex[(corner + step) % 3]) - position(triangle.vertex[corner]);
  }

  // Never zero, even where rounding has flattened the triangle.
  double area(const kernel::Triangle& triangle) const;

  static glm::vec3 to_glm(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
};

// Sites and link distances are left for the setup pass to fill.
Mesh build_mesh(const Scene& scene);

}  // namespace vbake
