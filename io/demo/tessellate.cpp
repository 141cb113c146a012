#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>

#include "io/demo/sheet.h"

namespace vbake::demo {
namespace {

constexpr double kMetresPerRadian = 0.07;  // a bend is meshed as finely as this much length
constexpr double kSharpestBend = 2.2;      // radians between two segments, however coarse the mesh
constexpr double kNoLength = 1e-7;

struct Extent {
  double length = 0;
  double bend = 0;

  uint32_t segments(double density) const {
    return static_cast<uint32_t>(std::max(std::round((length + kMetresPerRadian * bend) * density),
                                          std::floor(bend / kSharpestBend) + 1));
  }
};

// The greatest length and bend among three curves across the surface, along u or along v.
Extent measure(const Surface& surface, bool along_u) {
  constexpr int kSteps = 24;
  Extent most;
  for (const double across : {0.1, 0.5, 0.9}) {
    const auto point = [&](double step) {
      return along_u ? surface(step / kSteps, across) : surface(across, step / kSteps);
    };
    Extent extent;
    dvec3 heading(0);
    for (int step = 0; step < kSteps; ++step) {
      const dvec3 move = point(step + 1) - point(step);
      if (glm::length(move) < kNoLength) continue;
      extent.length += glm::length(move);
      if (heading != dvec3(0)) extent.bend += glm::distance(heading, glm::normalize(move));
      heading = glm::normalize(move);
    }
    most = {std::max(most.length, extent.length), std::max(most.bend, extent.bend)};
  }
  return most;
}

// One copy of a sheet.
struct Grid {
  const Sheet* sheet = nullptr;
  double side = 1;  // -1 mirrors the sheet in x
  Extent u;
  Extent v;
};

// The normal is sampled a little inside the edges, because a pole has no normal.
dvec3 normal_at(const Surface& surface, double u, double v) {
  constexpr double kStep = 1e-4;
  u = std::clamp(u, 2 * kStep, 1 - 2 * kStep);
  v = std::clamp(v, 2 * kStep, 1 - 2 * kStep);
  const dvec3 normal = glm::cross(surface(u + kStep, v) - surface(u - kStep, v),
                                  surface(u, v + kStep) - surface(u, v - kStep));
  return normal == dvec3(0) ? normal : glm::normalize(normal);
}

void add_triangle(Scene& scene, glm::uvec3 t, double side) {
  for (int corner = 0; corner < 3; ++corner) {
    if (glm::distance(scene.positions[t[corner]], scene.positions[t[(corner + 1) % 3]]) < kNoLength)
      return;
  }
  scene.triangles.push_back(side > 0 ? t : glm::uvec3(t.x, t.z, t.y));
}

void add_grid(Scene& scene, const Grid& grid, double density) {
  const uint32_t columns = grid.u.segments(density);
  const uint32_t rows = grid.v.segments(density);
  const dvec3 mirror(grid.side, 1, 1);
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const double u = static_cast<double>(column) / columns;
      const double v = static_cast<double>(row) / rows;
      const auto vertex = static_cast<uint32_t>(scene.positions.size());
      scene.positions.push_back(grid.sheet->surface(u, v) * mirror);
      scene.normals.emplace_back(normal_at(grid.sheet->surface, u, v) * mirror);
      if (row == 0 || column == 0) continue;
      const uint32_t below = vertex - columns - 1;
      add_triangle(scene, {below - 1, below, vertex}, grid.side);
      add_triangle(scene, {below - 1, vertex, vertex - 1}, grid.side);
    }
  }
}

using GridsByPart = std::map<std::string, std::vector<Grid>>;

GridsByPart lay_out(const Sheets& sheets) {
  GridsByPart parts;
  for (const Sheet& sheet : sheets) {
    const Extent u = measure(sheet.surface, true);
    const Extent v = measure(sheet.surface, false);
    const bool apart = sheet.mirror == Mirror::kLeftAndRight;
    parts[sheet.part + (apart ? "_left" : "")].push_back({&sheet, 1, u, v});
    if (sheet.mirror != Mirror::kNone)
      parts[sheet.part + (apart ? "_right" : "")].push_back({&sheet, -1, u, v});
  }
  return parts;
}

// The least density that gives `triangles`, counting the degenerate ones later dropped at poles.
double find_density(const GridsByPart& parts, double triangles) {
  double low = 0;
  double high = 1e4;
  while (high - low > 1e-6) {
    const double density = (low + high) / 2;
    double count = 0;
    for (const auto& [name, grids] : parts) {
      for (const Grid& grid : grids)
        count += 2.0 * grid.u.segments(density) * grid.v.segments(density);
    }
    (count < triangles ? low : high) = density;
  }
  return high;
}

Scene mesh_parts(const GridsByPart& parts, double density) {
  Scene scene;
  for (const auto& [name, grids] : parts) {
    Part part;
    part.path = part.mesh = name;
    part.material = static_cast<uint32_t>(grids[0].sheet->finish);
    part.vertices.first = static_cast<uint32_t>(scene.positions.size());
    part.triangles.first = static_cast<uint32_t>(scene.triangles.size());
    for (const Grid& grid : grids) add_grid(scene, grid, density);
    part.vertices.count = static_cast<uint32_t>(scene.positions.size()) - part.vertices.first;
    part.triangles.count = static_cast<uint32_t>(scene.triangles.size()) - part.triangles.first;
    fill_missing_normals(scene, part);
    scene.parts.push_back(part);
  }
  return scene;
}

}  // namespace

Scene tessellate(const Sheets& sheets, uint32_t triangles) {
  const GridsByPart parts = lay_out(sheets);
  Scene scene = mesh_parts(parts, find_density(parts, triangles));
  const double kept = static_cast<double>(scene.triangles.size()) / triangles;
  return kept > 0.99 ? std::move(scene) : mesh_parts(parts, find_density(parts, triangles / kept));
}

}  // namespace vbake::demo
