#pragma once

#include <algorithm>
#include <span>

#include "bake/scene/kernel_space.h"
#include "bake/scene/wheels.h"
#include "bake/vectors.h"
#include "kernels/bvh/tracer.h"
#include "kernels/transport/records.h"

namespace vbake {

// A see-through surface whose triangles stop casting shadows where they lie close over a solid one.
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

  // The surface of each of the asset's vertices. Blockers' vertices follow the asset's in
  // `vertices`, and have no entry here and no site.
  std::vector<uint32_t> vertex_surfaces;

  std::vector<DecalCandidate> decal_candidates;

  std::vector<uint32_t> surface_parts;

  // Where the asset's lamps are, lit or not, if any surface has kOpenSide: they mark rooms.
  std::vector<glm::vec3> lamp_places;

  kernel::Geometry geometry() const { return {vertices, triangles, surfaces}; }

  bool has_sites(const kernel::Triangle& triangle) const {
    return triangle.vertex[0] < vertex_surfaces.size();
  }

  uint32_t part_of(uint32_t triangle) const { return surface_parts[triangles[triangle].surface]; }

  bool meets_front(const kernel::Ray& ray, const kernel::Hit& hit) const {
    return kernel::dot(kernel::load_vec3(triangles[hit.triangle].normal), ray.direction) < 0;
  }

  glm::vec3 position(uint32_t vertex) const { return from_kernel(vertices[vertex].position); }
  glm::vec3 normal(uint32_t vertex) const { return from_kernel(vertices[vertex].normal); }

  // The edge from `corner` to the next corner, or to the corner after that if `step` is 2.
  glm::vec3 edge(const kernel::Triangle& triangle, size_t corner, size_t step = 1) const {
    return position(triangle.vertex[(corner + step) % 3]) - position(triangle.vertex[corner]);
  }

  glm::vec3 point(const kernel::Triangle& triangle, kernel::Vec3 at) const {
    return position(triangle.vertex[0]) + edge(triangle, 0) * at.y + edge(triangle, 0, 2) * at.z;
  }

  // About how far off the triangle a ray starts.
  float ray_offset(const kernel::Triangle& triangle) const;

  // Never zero, even where rounding has flattened the triangle.
  double area(const kernel::Triangle& triangle) const;
};

// The first `own_parts` parts of the scene are the asset's, and the rest are blockers. Sites, link
// distances and emitter indices are filled in later.
Mesh build_mesh(const Scene& scene, size_t own_parts, const Roles& roles, const Wheels& wheels,
                const KernelSpace& space);

// Equal for vertices at exactly one place.
uint64_t hash_position(const kernel::Vertex& vertex);

// The barycentrics of point `index` in a sequence that covers a triangle evenly.
kernel::Vec3 sobol_triangle_point(uint32_t seed, uint32_t index);

struct MeshPoint {
  uint32_t triangle = 0;
  kernel::Vec3 at{};  // barycentrics
};

// Spreads `count` points evenly by area over some triangles, however they are meshed.
std::vector<MeshPoint> spread_points(const Mesh& mesh, std::span<const uint32_t> triangles,
                                     uint32_t count);

}  // namespace vbake
