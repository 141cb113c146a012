#include "tests/support/scenes.h"

#include <cmath>
#include <functional>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>
#include <numbers>
#include <span>

namespace vbake::test {
namespace {

using std::numbers::pi;

struct SurfacePoint {
  dvec3 position;
  dvec3 normal;
};

// A parametric surface over a and b from 0 to 1.
using Surface = std::function<SurfacePoint(double, double)>;

size_t begin_part(Scene& scene, dvec3 albedo) {
  Part& part = scene.parts.emplace_back();
  part.path = part.mesh = "part" + std::to_string(scene.parts.size() - 1);
  part.material = static_cast<uint32_t>(scene.materials.size());
  part.vertices.first = static_cast<uint32_t>(scene.positions.size());
  part.triangles.first = static_cast<uint32_t>(scene.triangles.size());
  Material& material = scene.materials.emplace_back();
  material.name = "material" + std::to_string(part.material);
  material.albedo = albedo;
  return scene.parts.size() - 1;
}

void extend_part(Scene& scene, int columns, int rows, const Surface& surface) {
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const auto vertex = static_cast<uint32_t>(scene.positions.size());
      const SurfacePoint point = surface(1.0 * column / columns, 1.0 * row / rows);
      scene.positions.push_back(point.position);
      scene.normals.emplace_back(point.normal);
      if (row == 0 || column == 0) continue;
      const uint32_t below = vertex - static_cast<uint32_t>(columns) - 1;
      scene.triangles.emplace_back(below - 1, below, vertex);
      scene.triangles.emplace_back(below - 1, vertex, vertex - 1);
    }
  }
  Part& part = scene.parts.back();
  part.vertices.count = static_cast<uint32_t>(scene.positions.size()) - part.vertices.first;
  part.triangles.count = static_cast<uint32_t>(scene.triangles.size()) - part.triangles.first;
}

Surface rectangle(dvec3 centre, dvec3 u, dvec3 v) {
  return [=](double a, double b) {
    return SurfacePoint{centre + u * (2 * a - 1) + v * (2 * b - 1),
                        glm::normalize(glm::cross(u, v))};
  };
}

}  // namespace

size_t add_rectangle(Scene& scene, dvec3 centre, dvec3 u, dvec3 v, dvec3 albedo, int cells) {
  const size_t part = begin_part(scene, albedo);
  extend_part(scene, cells, cells, rectangle(centre, u, v));
  return part;
}

size_t add_square(Scene& scene, dvec3 centre, dvec3 normal, double half_side, dvec3 albedo,
                  int cells) {
  normal = glm::normalize(normal);
  const dvec3 u = glm::normalize(glm::cross(normal, std::abs(normal.z) < 0.9 ? kZ : kX));
  return add_rectangle(scene, centre, u * half_side, glm::cross(normal, u) * half_side, albedo,
                       cells);
}

size_t add_probe(Scene& scene, dvec3 centre, dvec3 normal) {
  return add_square(scene, centre, normal, 2e-3, dvec3(0));
}

size_t add_box(Scene& scene, dvec3 centre, dvec3 half_size, dvec3 albedo, Facing facing, int cells,
               bool lid) {
  const size_t part = begin_part(scene, albedo);
  const glm::dmat3 axes(kX * half_size.x, kY * half_size.y, kZ * half_size.z);
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-1, 1}) {
      if (!lid && axis == 1 && side > 0) continue;
      const dvec3 u = axes[(axis + 1) % 3] * (facing == Facing::kOut ? side : -side);
      extend_part(scene, cells, cells,
                  rectangle(centre + axes[axis] * side, u, axes[(axis + 2) % 3]));
    }
  }
  return part;
}

size_t add_sphere(Scene& scene, dvec3 albedo, Facing facing, int rings, double opening) {
  const size_t part = begin_part(scene, albedo);
  const double top = std::acos(1 - 2 * opening);
  const double side = facing == Facing::kOut ? 1 : -1;
  extend_part(scene, 2 * rings, rings, [&](double a, double b) {
    const double down = top + (pi - top) * b;
    const double turn = a < 1 ? side * 2 * pi * a : 0;
    const double radius = b < 1 ? std::sin(down) : 0;
    const dvec3 p(radius * std::cos(turn), std::cos(down), radius * std::sin(turn));
    return SurfacePoint{p, p * side};
  });
  return part;
}

void roughen(Scene& scene, size_t part, int cells) {
  const auto points =
      std::span(scene.positions)
          .subspan(scene.parts[part].vertices.first, scene.parts[part].vertices.count);
  const dvec3 centre = (points.front() + points.back()) / 2.0;
  const double half = std::abs(points.front().x - centre.x);
  double phase = 0;
  for (dvec3& point : points) {
    for (const int axis : {0, 2}) {
      const double place = (point[axis] - centre[axis]) / half;
      const double jitter =
          std::abs(place) < 0.999 ? std::sin(phase += 1 + phase / 7) * 0.45 / cells : 0;
      phase = std::fmod(phase, 1000);
      // Cells shrink to a third of their size towards one side, and grow towards the other.
      point[axis] = centre[axis] + half * (place + jitter + (1 - std::pow(place + jitter, 2)) / 3);
    }
  }
}

void transform(Scene& scene, const glm::dmat4& matrix) {
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(matrix)));
  for (dvec3& position : scene.positions) position = matrix * glm::dvec4(position, 1);
  for (glm::vec3& normal : scene.normals) normal = glm::normalize(for_normals * dvec3(normal));
}

Scene make_still_life() {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.7), 12);
  add_box(scene, {0.21, 0.25, 0.07}, {0.3, 0.25, 0.2}, {0.8, 0.3, 0.1}, Facing::kOut, 4);
  add_square(scene, {-0.3, 0.7, 0}, {0.2, -1, 0}, 0.4, {0.2, 0.5, 0.9}, 5);
  return scene;
}

double open_length_of(std::span<const dvec3> p, std::span<const glm::uvec3> triangles) {
  std::map<std::array<double, 6>, int> edges;
  for (const glm::uvec3 t : triangles) {
    for (int c = 0; c < 3; ++c) {
      const dvec3 a = p[t[c]];
      const dvec3 b = p[t[(c + 1) % 3]];
      ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
  }
  double length = 0;
  for (const auto& [e, uses] : edges)
    length += std::max(uses, 0) * glm::distance(dvec3(e[0], e[1], e[2]), dvec3(e[3], e[4], e[5]));
  return length;
}

double square_form_factor(double half_side, double distance) {
  const double sine = half_side / std::hypot(half_side, distance);
  return 4 / pi * sine * std::atan(sine);
}

}  // namespace vbake::test
