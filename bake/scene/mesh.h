#pragma once

#include <algorithm>

#include "bake/scene/wheels.h"
#include "bake/vectors.h"
#include "kernels/transport/records.h"

namespace vbake {

// From world space to that of the kernels. Recentring in double, before rounding, makes results
// independent of the asset's units and of where its nodes put it.
struct KernelSpace {
  glm::dvec3 centre{0};
  double scale = 1;
  double lowest = 0;  // the asset's, in world space

  KernelSpace() = default;
  explicit KernelSpace(const Bounds& bounds);

  glm::vec3 to_kernel(glm::dvec3 position) const;

  float max_distance(std::optional<double> distance) const;

  // Just below `height`, or else the lowest vertex, so that a floor lying on the ground is seen.
  float ground_height(std::optional<double> height) const;
};

// A see-through surface whose triangles stop casting where they lie close over a solid one.
struct DecalCandidate {
  uint32_t surface = 0;
  uint32_t twin = 0;  // the same surface, except that it casts nothing
};

// A scene as the kernels read it. Vertices keep their order; triangles with no area are left out.
struct Mesh {
  std::vector<kernel::Vertex> vertices;
  std::vector<kernel::VertexUvColor> uv_colors;
  std::vector<kernel::Triangle> triangles;
  std::vector<kernel::Surface> surfaces;
  std::vector<kernel::Texture> textures;
  std::vector<uint32_t> texels;
  std::vector<kernel::Wheel> wheels;

  // Of the asset's vertices, which come first. Those of blockers have no sites.
  std::vector<uint32_t> vertex_surfaces;

  std::vector<DecalCandidate> decal_candidates;

  std::vector<uint32_t> surface_parts;

  bool has_sites(const kernel::Triangle& triangle) const {
    return triangle.vertex[0] < vertex_surfaces.size();
  }

  glm::vec3 position(uint32_t vertex) const { return from_kernel(vertices[vertex].position); }
  glm::vec3 normal(uint32_t vertex) const { return from_kernel(vertices[vertex].normal); }

  // The edge from a corner to the next one, and the one after that for `step` 2.
  glm::vec3 edge(const kernel::Triangle& triangle, size_t corner, size_t step = 1) const {
    return position(triangle.vertex[(corner + step) % 3]) - position(triangle.vertex[corner]);
  }

  glm::vec3 point(const kernel::Triangle& triangle, kernel::Vec3 at) const {
    return position(triangle.vertex[0]) + edge(triangle, 0) * at.y + edge(triangle, 0, 2) * at.z;
  }

  // Never zero, even where rounding has flattened the triangle.
  double area(const kernel::Triangle& triangle) const;
};

// The first `own_parts` of the scene are the asset's. Sites, link distances and emitters are left
// to be filled.
Mesh build_mesh(const Scene& scene, size_t own_parts, const Roles& roles, const Wheels& wheels,
                const KernelSpace& space);

// Evenly spread barycentrics.
kernel::Vec3 sobol_triangle_point(uint32_t seed, uint32_t index);

}  // namespace vbake
