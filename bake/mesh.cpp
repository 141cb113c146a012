#include "bake/mesh.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kernels/transport.h"

namespace vbake {
namespace {

// The kernels' map from the square to a triangle distorts least with this corner first.
glm::uvec3 put_sharpest_corner_first(const Scene& scene, glm::uvec3 t) {
  const auto opposite = [&](int corner) {
    const glm::dvec3 edge =
        scene.positions[t[(corner + 1) % 3]] - scene.positions[t[(corner + 2) % 3]];
    return glm::dot(edge, edge);
  };
  int first = opposite(1) < opposite(0) ? 1 : 0;
  if (opposite(2) < opposite(first)) first = 2;
  return {t[first], t[(first + 1) % 3], t[(first + 2) % 3]};
}

}  // namespace

// Clamped for the sake of unused vertices and of the ground, which may lie anywhere.
glm::vec3 Frame::to_kernel(glm::dvec3 position) const {
  return glm::clamp((position - centre) * scale, -double{VB_HORIZON}, double{VB_HORIZON});
}

float Frame::ground_height(std::optional<double> height) const {
  return to_kernel({0, height.value_or(lowest), 0}).y - VB_LIFT / 2;
}

double Mesh::area(const kernel::Triangle& triangle) const {
  const glm::dvec3 doubled =
      glm::cross(glm::dvec3(edge(triangle, 0)), glm::dvec3(edge(triangle, 0, 2)));
  return std::max(glm::length(doubled) / 2, 1e-24);
}

Mesh build_mesh(const Scene& scene) {
  const Bounds bounds = measure_bounds(scene);
  Mesh mesh;
  mesh.frame = {bounds.centre(), 1 / bounds.diagonal(), bounds.low.y};
  mesh.vertices.reserve(scene.positions.size());
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    const glm::vec3 p = mesh.frame.to_kernel(scene.positions[v]);
    const glm::vec3 n = scene.normals[v];
    mesh.vertices.push_back({{p.x, p.y, p.z}, 0, {n.x, n.y, n.z}, VB_FAR});
  }
  mesh.triangles.reserve(scene.triangles.size());
  for (uint32_t p = 0; p < scene.parts.size(); ++p) {
    const Part& part = scene.parts[p];
    const glm::vec3 albedo = scene.materials[part.material].albedo;
    mesh.albedos.push_back({albedo.r, albedo.g, albedo.b, 0});
    for (uint32_t index = part.triangles.first; index < part.triangles.end(); ++index) {
      const glm::dvec3 area = area_vector(scene, scene.triangles[index]);
      const double length = glm::length(area);
      if (length == 0) continue;
      const glm::uvec3 t = put_sharpest_corner_first(scene, scene.triangles[index]);
      glm::vec3 n = area / length;
      if (!part.flat &&
          glm::dot(n, scene.normals[t.x] + scene.normals[t.y] + scene.normals[t.z]) < 0)
        n = -n;
      mesh.triangles.push_back({{t.x, t.y, t.z}, p, {n.x, n.y, n.z}, part.flat ? 1U : 0U});
    }
  }
  return mesh;
}

}  // namespace vbake
