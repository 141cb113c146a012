// Divides a part's surface among its vertices, so that a sum over a region is a weighted one of
// vertex values.
#pragma once

#include "bake/compare/placement.h"

namespace vbake {

// A third of the area of each vertex's triangles.
std::vector<double> measure_vertex_areas(const Result& result, size_t part);

// A bit of surface, and a vertex whose value counts there.
struct SurfaceShare {
  glm::dvec3 position{0};
  uint32_t vertex = 0;  // counted from the part's first
  double area = 0;
  double vertex_area = 0;  // of all that vertex's shares
};

// One share at each vertex that has any area. It keeps the vertices apart, which suits two bakes of
// one mesh.
std::vector<SurfaceShare> share_at_vertices(const Result& result, size_t part);

// Three shares at each of many points in each triangle. A region then has nearly the same sum
// however the surface is cut into triangles.
std::vector<SurfaceShare> share_over_triangles(const Result& result, size_t part);

}  // namespace vbake
