#include "io/refinement.h"

#include <algorithm>
#include <glm/glm.hpp>
#include <span>

#include "io/bad_input.h"

namespace vbake {
namespace {

template <glm::length_t N, class T>
glm::vec<N, T> blend(const std::array<glm::vec<N, T>, 3>& corners, glm::dvec3 weights) {
  glm::vec<N, T> value;
  for (glm::length_t i = 0; i < N; ++i)
    value[i] = static_cast<T>(interpolate({corners[0][i], corners[1][i], corners[2][i]}, weights));
  return value;
}

glm::mat3 blend(const std::array<glm::mat3, 3>& corners, glm::dvec3 weights) {
  const glm::vec3 w = weights;
  return corners[0] * w.x + corners[1] * w.y + corners[2] * w.z;
}

// `values` are those of the vertices from `first` on, or empty.
template <class T>
void insert_values(std::span<const NewVertex> added, uint32_t first, std::vector<T>& values) {
  if (values.empty()) return;
  std::vector<T> all;
  all.reserve(values.size() + added.size());
  auto own = values.begin();
  for (const NewVertex& vertex : added) {
    while (first + all.size() < vertex.index) all.push_back(*own++);
    const glm::uvec3 at = vertex.corners - first;
    all.push_back(blend(std::array{all[at.x], all[at.y], all[at.z]}, vertex.weights));
  }
  all.insert(all.end(), own, values.end());
  values = std::move(all);
}

// Gives the part its ranges in the refined scene, where they start at `part_before`'s ends.
void refine_part(const Refinement& refinement, const Scene& scene, const Part& part_before,
                 Part& part) {
  const uint32_t shift = part_before.vertices.end() - part.vertices.first;
  const std::span later = std::span(refinement.vertices).subspan(shift);
  part.vertices.first += shift;
  for (const NewVertex& vertex : later) {
    if (vertex.source_triangle >= part.triangles.end()) break;
    if (vertex.index != part.vertices.end() || vertex.source_triangle < part.triangles.first ||
        vertex.corners != scene.triangles[vertex.source_triangle] + shift)
      reject("new vertex {} does not lie in a triangle of its part", vertex.index);
    ++part.vertices.count;
    ++part.new_vertices;
  }
  insert_values(later.first(part.new_vertices), part.vertices.first, part.skinning);
  part.triangles = {part_before.triangles.end(), 0};
  for (const glm::uvec3 t : std::span(refinement.triangles).subspan(part.triangles.first)) {
    if (std::min({t.x, t.y, t.z}) < part.vertices.first ||
        std::max({t.x, t.y, t.z}) >= part.vertices.end())
      break;
    ++part.triangles.count;
  }
}

}  // namespace

double interpolate(glm::dvec3 values, glm::dvec3 weights) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  std::array<double, 3> terms{};
  for (int corner = 0; corner < 3; ++corner) {
    if (weights[corner] == 0) continue;
    low = std::min(low, values[corner]);
    high = std::max(high, values[corner]);
    terms[static_cast<size_t>(corner)] = values[corner] * weights[corner];
  }
  std::ranges::sort(terms);
  return std::min(std::max(terms[0] + terms[1] + terms[2], low), high);
}

void apply_refinement(const Refinement& refinement, Scene& scene) {
  if (refinement.vertices.empty()) return;
  const Part none;
  const Part* before = &none;
  for (Part& part : scene.parts) {
    refine_part(refinement, scene, *before, part);
    before = &part;
  }
  if (before->vertices.end() != scene.positions.size() + refinement.vertices.size() ||
      before->triangles.end() != refinement.triangles.size())
    reject("its new vertices and triangles do not fit its parts");
  insert_values(refinement.vertices, 0, scene.positions);
  insert_values(refinement.vertices, 0, scene.normals);
  insert_values(refinement.vertices, 0, scene.colors);
  for (std::vector<glm::vec2>& uvs : scene.uvs) insert_values(refinement.vertices, 0, uvs);
  for (const NewVertex& vertex : refinement.vertices) {
    glm::vec3& normal = scene.normals[vertex.index];
    // Opposite normals cancel.
    normal = glm::length(normal) > 1e-6F ? glm::normalize(normal) : scene.normals[vertex.corners.x];
  }
  scene.triangles = refinement.triangles;
  scene.new_vertices = refinement.vertices;
}

}  // namespace vbake
