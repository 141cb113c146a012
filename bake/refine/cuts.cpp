#include "bake/refine/cuts.h"

namespace vbake {
namespace {

constexpr int kMostCutsPerEdge = 4;
constexpr double kMinCutSine = 0.1;  // a surface that lies flatter has no sharp line

// Whether a ray from just behind a surface meets the back of another.
bool is_inside_solid(const SurfaceProbes& surface, kernel::Ray ray) {
  const kernel::Hit hit = surface.solids().trace(kernel::Query::kClosest, ray);
  return hit.triangle != VB_NONE &&
         glm::dot(from_kernel(surface.traced().triangles[hit.triangle].normal),
                  from_kernel(ray.direction)) > 0;
}

}  // namespace

std::vector<Cut> find_cuts(const SplitMesh& mesh, const SurfaceProbes& surface, HalfEdge edge) {
  const Facet& facet = mesh.facets[facet_of(edge)];
  const kernel::Triangle* triangle = surface.crossed_triangle(facet.source);
  if (triangle == nullptr) return {};
  const Mesh& traced = surface.traced();
  const glm::dvec3 start = mesh.position_at(edge);
  const double length = glm::distance(start, mesh.position_at(edge, 1));
  const double resolution = mesh.resolution_of(facet.source);
  if (length < 8 * resolution) return {};
  const glm::dvec3 direction = (mesh.position_at(edge, 1) - start) / length;
  const glm::dvec3 up = from_kernel(triangle->normal);
  const float offset = traced.ray_offset(*triangle);
  kernel::Ray ray = surface.ray_above(*triangle, start - direction * resolution, direction,
                                      length + 2 * resolution);
  std::vector<Cut> cuts;
  for (int i = 0; i < kMostCutsPerEdge && ray.start < ray.end; ++i) {
    const kernel::Hit hit = surface.solids().trace(kernel::Query::kClosest, ray);
    if (hit.triangle == VB_NONE) break;
    ray.start = hit.distance + 2 * offset;
    const kernel::Triangle& other = traced.triangles[hit.triangle];
    const glm::dvec3 normal = from_kernel(other.normal);
    const int behind = glm::dot(normal, direction) < 0 ? 1 : -1;
    const glm::dvec3 facing = normal * static_cast<double>(-behind);
    const glm::dvec3 heights = facing * (mesh.corners_of(facet.source) * facet.at) -
                               glm::dot(facing, glm::dvec3(traced.position(other.vertex[0])));
    const double before = -heights[corner_of(edge)];
    const double after = heights[corner_of(edge, 1)];
    if (std::min(before, after) < -resolution / 4 || std::max(before, after) < 3 * resolution ||
        glm::length(glm::cross(up, normal)) < kMinCutSine)
      continue;
    const glm::dvec3 inwards = glm::normalize(up * glm::dot(up, normal) - normal);
    const glm::vec3 point = from_kernel(ray.origin + ray.direction * hit.distance);
    const bool is_solid =
        !surface.does_hidden_count() &&
        is_inside_solid(surface, {to_kernel(point), static_cast<float>(resolution),
                                  to_kernel(inwards), VB_FAR, ray.mask});
    int side = is_solid ? behind : 0;
    // An end of the edge may serve for its own side already.
    if (std::min(before, after) < 3 * resolution) {
      if (is_solid) continue;
      side = before < after ? 1 : -1;
    }
    cuts.push_back(
        {before / (before + after), resolution / (before + after), facing, heights, side});
  }
  return cuts;
}

}  // namespace vbake
