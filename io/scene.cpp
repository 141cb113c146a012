#include "io/scene.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <span>

namespace vbake {

bool Part::mirrors(uint32_t vertex) const {
  return glm::determinant(skinning.empty() ? glm::dmat3(world) : glm::dmat3(skinning[vertex])) < 0;
}

double Bounds::diagonal() const { return glm::distance(low, high); }

double Bounds::float_rounding() const {
  const glm::dvec3 farthest = glm::max(-low, high);
  return std::max({farthest.x, farthest.y, farthest.z}) * 0x1p-24;
}

glm::dvec3 area_vector(const Scene& scene, glm::uvec3 triangle) {
  const glm::dvec3 apex = scene.positions[triangle.x];
  return glm::cross(scene.positions[triangle.y] - apex, scene.positions[triangle.z] - apex);
}

Bounds measure_bounds(const Scene& scene) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  Bounds bounds{glm::dvec3(kFar), glm::dvec3(-kFar)};
  for (const glm::uvec3 triangle : scene.triangles) {
    if (area_vector(scene, triangle) == glm::dvec3(0)) continue;
    for (int corner = 0; corner < 3; ++corner) {
      bounds.low = glm::min(bounds.low, scene.positions[triangle[corner]]);
      bounds.high = glm::max(bounds.high, scene.positions[triangle[corner]]);
    }
  }
  return bounds.low.x == kFar ? Bounds{} : bounds;
}

void pad_attributes(Scene& scene) {
  if (!scene.colors.empty()) scene.colors.resize(scene.positions.size(), glm::vec4(1));
  for (std::vector<glm::vec2>& uv : scene.uvs) {
    if (!uv.empty()) uv.resize(scene.positions.size(), glm::vec2(0));
  }
}

void append(Scene& scene, const Scene& other) {
  const auto first_vertex = static_cast<uint32_t>(scene.positions.size());
  const auto extend = [](auto& own, const auto& more) {
    own.insert(own.end(), more.begin(), more.end());
  };
  for (Part part : other.parts) {
    part.vertices.first += first_vertex;
    part.triangles.first += static_cast<uint32_t>(scene.triangles.size());
    part.material += static_cast<uint32_t>(scene.materials.size());
    scene.parts.push_back(std::move(part));
  }
  for (Material material : other.materials) {
    for (std::optional<Texture>& texture : material.textures) {
      if (texture) texture->image += static_cast<uint32_t>(scene.images.size());
    }
    scene.materials.push_back(std::move(material));
  }
  for (const glm::uvec3 triangle : other.triangles)
    scene.triangles.push_back(triangle + first_vertex);
  if (!other.colors.empty()) scene.colors.resize(first_vertex, glm::vec4(1));
  extend(scene.colors, other.colors);
  for (size_t slot = 0; slot < kTextureSlots; ++slot) {
    if (!other.uvs[slot].empty()) scene.uvs[slot].resize(first_vertex, glm::vec2(0));
    extend(scene.uvs[slot], other.uvs[slot]);
  }
  extend(scene.positions, other.positions);
  extend(scene.normals, other.normals);
  extend(scene.images, other.images);
  extend(scene.lamps, other.lamps);
  pad_attributes(scene);
}

size_t fill_missing_normals(Scene& scene, const Part& part) {
  const auto normals = std::span(scene.normals).subspan(part.vertices.first, part.vertices.count);
  const auto missing =
      static_cast<size_t>(std::count(normals.begin(), normals.end(), glm::vec3(0)));
  if (missing == 0) return 0;

  std::vector<glm::dvec3> sums(normals.size(), glm::dvec3(0));
  for (uint32_t t = part.triangles.first; t < part.triangles.end(); ++t) {
    const glm::uvec3 triangle = scene.triangles[t];
    const glm::dvec3 area = area_vector(scene, triangle);
    for (int corner = 0; corner < 3; ++corner) sums[triangle[corner] - part.vertices.first] += area;
  }
  for (size_t v = 0; v < normals.size(); ++v) {
    if (normals[v] != glm::vec3(0)) continue;
    const double length = glm::length(sums[v]);
    normals[v] = length > 0 ? sums[v] / length : glm::dvec3(0, 1, 0);
  }
  return missing;
}

}  // namespace vbake
