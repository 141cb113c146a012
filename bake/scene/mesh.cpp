#include "bake/scene/mesh.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "bake/parallel.h"
#include "bake/scene/surfaces.h"
#include "kernels/sobol_table.h"
#include "kernels/transport/path.h"

namespace vbake {
namespace {

// The kernels' map from the unit square to a triangle distorts least with the sharpest corner
// first.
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

// Needs the surface of every vertex.
void add_triangles(const Scene& scene, Mesh& mesh) {
  mesh.triangles.reserve(scene.triangles.size());
  for (const Part& part : scene.parts) {
    const size_t first = mesh.triangles.size();
    mesh.triangles.resize(first + part.triangles.count, {{}, VB_NONE, {}, VB_NONE});
    parallel_for_batched(part.triangles.count, [&](size_t i) {
      const glm::uvec3 corners = scene.triangles[part.triangles.first + i];
      const glm::dvec3 area = area_vector(scene, corners);
      const double length = glm::length(area);
      if (length == 0) return;
      const glm::uvec3 t = put_sharpest_corner_first(scene, corners);
      glm::vec3 n = area / length;
      if (!part.flat &&
          glm::dot(n, scene.normals[t.x] + scene.normals[t.y] + scene.normals[t.z]) < 0)
        n = -n;
      mesh.triangles[first + i] = {
          {t.x, t.y, t.z}, mesh.vertex_surfaces[t.x], {n.x, n.y, n.z}, VB_NONE};
    });
  }
  std::erase_if(mesh.triangles, [](const kernel::Triangle& t) { return t.surface == VB_NONE; });
}

std::vector<kernel::VertexUvColor> gather_uv_colors(const Scene& scene) {
  std::vector<kernel::VertexUvColor> uv_colors(scene.positions.size());
  for (size_t v = 0; v < uv_colors.size(); ++v) {
    const glm::vec4 color = scene.colors.empty() ? glm::vec4(1) : scene.colors[v];
    std::copy_n(&color.x, 4, uv_colors[v].color);
    for (size_t slot = 0; slot < kTextureSlots; ++slot) {
      if (!scene.uvs[slot].empty()) std::copy_n(&scene.uvs[slot][v].x, 2, uv_colors[v].uv[slot]);
    }
  }
  return uv_colors;
}

}  // namespace

float Mesh::ray_offset(const kernel::Triangle& triangle) const {
  const glm::vec3 first = position(triangle.vertex[0]);
  return kernel::offset_for(glm::dot(glm::abs(from_kernel(triangle.normal)), glm::abs(first)) +
                                glm::length(edge(triangle, 0)) / 2,
                            to_kernel(edge(triangle, 0)));
}

double Mesh::area(const kernel::Triangle& triangle) const {
  const glm::dvec3 doubled =
      glm::cross(glm::dvec3(edge(triangle, 0)), glm::dvec3(edge(triangle, 0, 2)));
  return std::max(glm::length(doubled) / 2, 1e-24);
}

Mesh build_mesh(const Scene& scene, size_t own_parts, const Roles& roles, const Wheels& wheels,
                const KernelSpace& space) {
  Mesh mesh;
  mesh.vertices.reserve(scene.positions.size());
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    const glm::vec3 p = space.to_kernel(scene.positions[v]);
    const glm::vec3 n = scene.normals[v];
    mesh.vertices.push_back({{p.x, p.y, p.z}, 0, {n.x, n.y, n.z}, VB_FAR});
  }
  for (const FoundWheel& found : wheels.wheels) {
    kernel::Wheel& wheel = mesh.wheels.emplace_back();
    store(space.to_kernel(found.hub), wheel.hub);
    store(found.axle, wheel.axle);
    wheel.radius = static_cast<float>(found.reach * space.scale) + kHairline;
  }

  SurfaceTable surfaces(scene, own_parts, roles, space, mesh);
  for (uint32_t p = 0; p < scene.parts.size(); ++p) {
    const Part& part = scene.parts[p];
    for (uint32_t v = part.vertices.first; v < part.vertices.end(); ++v)
      mesh.vertex_surfaces.push_back(
          surfaces.index_of(p, wheels.by_vertex.empty() ? 0 : wheels.by_vertex[v]));
  }
  add_triangles(scene, mesh);
  if (std::ranges::count(roles.parts, Side::kAuto, &Role::side) > 0) {
    for (const Lamp& lamp : scene.lamps) {
      if (!lamp.distant) mesh.lamp_places.push_back(space.to_kernel(lamp.position));
    }
  }
  mesh.vertex_surfaces.resize(scene.parts[own_parts - 1].vertices.end());
  if (!mesh.textures.empty() || !scene.colors.empty()) mesh.uv_colors = gather_uv_colors(scene);
  return mesh;
}

uint64_t hash_position(const kernel::Vertex& vertex) {
  uint64_t hash = 0;
  for (const float coordinate : vertex.position) {
    hash = (hash ^ std::bit_cast<uint32_t>(coordinate + 0.0F)) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

kernel::Vec3 sobol_triangle_point(uint32_t seed, uint32_t index) {
  const uint32_t* table = kernel::sobol_table().data();
  return kernel::sample_triangle(kernel::sobol_number(table, seed, index, 0),
                                 kernel::sobol_number(table, seed, index, 1));
}

std::vector<MeshPoint> spread_points(const Mesh& mesh, std::span<const uint32_t> triangles,
                                     uint32_t count) {
  double total_area = 0;
  for (const uint32_t t : triangles) total_area += mesh.area(mesh.triangles[t]);
  double cumulative_area = 0;
  std::vector<MeshPoint> points;
  uint32_t next = 0;
  for (const uint32_t t : triangles) {
    cumulative_area += mesh.area(mesh.triangles[t]);
    for (; next + 0.5 < count * cumulative_area / total_area; ++next)
      points.push_back({t, sobol_triangle_point(0, next)});
  }
  return points;
}

}  // namespace vbake
