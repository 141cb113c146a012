#include "io/import/triangulate.h"

#include <GL/glu.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace vbake {
namespace {

// GLU refuses larger coordinates, and flatten then names the vertex.
constexpr double kMaxTessellatedArea = 1e120;

// Whether each triangle of the fan about `hub` has an area, and faces along `normal`.
bool can_fan(std::span<const glm::dvec3> points, size_t hub, glm::dvec3 normal) {
  const auto spoke = [&](size_t i) { return points[(hub + i) % points.size()] - points[hub]; };
  for (size_t i = 1; i + 1 < points.size(); ++i) {
    // A spoke that has come half way round may lie over the first.
    if (glm::dot(glm::cross(spoke(i), spoke(i + 1)), normal) <= 0 ||
        glm::dot(glm::cross(spoke(1), spoke(i + 1)), normal) <= 0)
      return false;
  }
  return true;
}

template <class Function>
void set_callback(GLUtesselator* tessellator, GLenum which, Function* function) {
  gluTessCallback(tessellator, which, reinterpret_cast<void (*)()>(function));
}

}  // namespace

Triangulator::Triangulator() : tessellator_(gluNewTess(), gluDeleteTess) {
  if (!tessellator_) throw std::bad_alloc();
  // With this callback GLU gives single triangles, rather than fans and strips.
  set_callback(
      tessellator_.get(), GLU_TESS_EDGE_FLAG, +[](GLboolean) {});
  set_callback(
      tessellator_.get(), GLU_TESS_VERTEX_DATA, +[](glm::dvec3* point, Triangulator* self) {
        self->triangles_.push_back(static_cast<uint32_t>(point - self->points_.data()));
      });
  // Where the outline touches or crosses itself, the nearest of the corners around stands in.
  set_callback(
      tessellator_.get(), GLU_TESS_COMBINE,
      +[](const double*, glm::dvec3** corners, const float* weights, glm::dvec3** chosen) {
        *chosen = corners[std::max_element(weights, weights + 4) - weights];
        if (*chosen == nullptr) *chosen = corners[0];
      });
  gluTessProperty(tessellator_.get(), GLU_TESS_WINDING_RULE, GLU_TESS_WINDING_NONZERO);
}

void Triangulator::tessellate(glm::dvec3 normal) {
  GLUtesselator* tessellator = tessellator_.get();
  // GLU projects along an axis, which can fold a face that is not flat.
  const glm::dvec3 across = glm::normalize(
      glm::cross(normal, std::abs(normal.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
  const glm::dvec3 up = glm::cross(normal, across);
  gluTessNormal(tessellator, 0, 0, 1);
  gluTessBeginPolygon(tessellator, this);
  gluTessBeginContour(tessellator);
  for (glm::dvec3& point : points_) {
    point = {glm::dot(point, across), glm::dot(point, up), 0};
    gluTessVertex(tessellator, &point.x, &point);
  }
  gluTessEndContour(tessellator);
  gluTessEndPolygon(tessellator);
}

std::span<const uint32_t> Triangulator::triangulate(std::span<const glm::dvec3> positions,
                                                    std::span<const uint32_t> face) {
  const auto size = static_cast<uint32_t>(face.size());
  triangles_.clear();
  const uint32_t hub = size > 4 ? size - 1 : 0;
  if (size > 3) {
    points_.clear();
    for (const uint32_t vertex : face) points_.push_back(positions[vertex] - positions[face[0]]);
    glm::dvec3 normal(0);
    for (size_t i = 1; i + 1 < size; ++i) normal += glm::cross(points_[i], points_[i + 1]);
    const double area = glm::length(normal);
    if (area > 0 && area < kMaxTessellatedArea && !can_fan(points_, hub, normal))
      tessellate(normal / area);
  }
  if (!triangles_.empty()) return triangles_;
  for (uint32_t i = 1; i + 1 < size; ++i)
    triangles_.insert(triangles_.end(), {hub, (hub + i) % size, (hub + i + 1) % size});
  return triangles_;
}

void triangulate(ImportedMesh& mesh) {
  if (mesh.face_sizes.empty()) return;
  Triangulator triangulator;
  std::vector<uint32_t> triangles;
  std::span<const uint32_t> left = mesh.corners;
  for (const uint32_t size : std::exchange(mesh.face_sizes, {})) {
    for (const uint32_t corner : triangulator.triangulate(mesh.positions, left.first(size)))
      triangles.push_back(left[corner]);
    left = left.subspan(size);
  }
  mesh.corners = std::move(triangles);
}

}  // namespace vbake
