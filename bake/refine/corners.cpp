#include "bake/refine/corners.h"

namespace vbake {
namespace {

constexpr double kMinCornerSine = 0.3;
constexpr double kCornerTolerance = 0.05;  // as a share of the way to it from the edge

// Where the start of the side would meet the cut of its end, if the two walls meet there too.
std::optional<glm::dvec3> find_corner(const SplitMesh& mesh, const SurfaceProbes& surface,
                                      HalfEdge side) {
  const uint32_t source = mesh.facets[facet_of(side)].source;
  const kernel::Triangle* triangle = surface.crossed_triangle(source);
  const glm::dvec3 own = mesh.places[mesh.place_at(side)].cut_sides[0];
  const glm::dvec3 other = mesh.places[mesh.place_at(side, 1)].cut_sides[0];
  if (triangle == nullptr || other == glm::dvec3(0)) return {};
  const glm::dvec3 up = from_kernel(triangle->normal);
  const glm::dvec3 along = glm::normalize(glm::cross(up, own));
  const glm::dvec3 start = mesh.position_at(side);
  const glm::dvec3 chord = mesh.position_at(side, 1) - start;
  const double resolution = mesh.resolution_of(source);
  // Each end must be clear of the other's wall, and both on the inside of the corner or the
  // outside.
  const double before = glm::dot(own, chord);
  const double after = -glm::dot(other, chord);
  if (std::abs(glm::dot(other, along)) < kMinCornerSine || before * after <= 0 ||
      std::min(std::abs(before), std::abs(after)) < 4 * resolution)
    return {};
  const glm::dvec3 corner = start - along * (after / glm::dot(other, along));

  const glm::dvec3 middle = start + chord / 2.0;
  const double way = glm::distance(middle, corner);
  const double tolerance = kCornerTolerance * way + 4 * resolution;
  const kernel::Ray ray =
      surface.ray_above(*triangle, middle, (corner - middle) / way, way + tolerance);
  const kernel::Hit hit = surface.solids().trace(kernel::Query::kClosest, ray);
  if (hit.triangle == VB_NONE || hit.distance < way - tolerance) return {};
  return corner;
}

bool try_move(SplitMesh& mesh, std::span<const HalfEdge> star, glm::dvec3 position) {
  const uint32_t source = mesh.facets[facet_of(star[0])].source;
  const glm::dmat3 p = mesh.corners_of(source) - glm::dmat3(position, position, position);
  const glm::dvec3 normal = glm::cross(p[1] - p[0], p[2] - p[0]);
  const glm::dvec3 at =
      normal * glm::dmat3(glm::cross(p[1], p[2]), glm::cross(p[2], p[0]), glm::cross(p[0], p[1])) /
      glm::dot(normal, normal);
  for (const HalfEdge side : star) {
    glm::dmat3 moved = mesh.facets[facet_of(side)].at;
    // A place on a source's edge stays on it.
    if (glm::any(glm::equal(moved[corner_of(side)], glm::dvec3(0)))) return false;
    moved[corner_of(side)] = at;
    if (!mesh.is_sound(source, moved)) return false;
  }
  mesh.move(star, std::vector(star.size(), at));
  return true;
}

void square_corner(SplitMesh& mesh, const SurfaceProbes& surface, std::span<const HalfEdge> star) {
  Place& place = mesh.places[mesh.place_at(star[0])];
  if (place.cut_sides[0] == glm::vec3(0) || place.is_corner()) return;
  for (const HalfEdge side : star) {
    const std::optional<glm::dvec3> corner = find_corner(mesh, surface, side);
    if (!corner || !try_move(mesh, star, *corner)) continue;
    place.cut_sides[1] = mesh.places[mesh.place_at(side, 1)].cut_sides[0];
    return;
  }
}

}  // namespace

// One side of a sheet can move only once the other has made room.
void square_corners(SplitMesh& mesh, const SurfaceProbes& surface) {
  const std::vector<std::vector<HalfEdge>> stars = mesh.list_new_stars();
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::vector<HalfEdge>& star : stars) square_corner(mesh, surface, star);
  }
}

}  // namespace vbake
