#include "bake/check/face_faults.h"

#include <glm/geometric.hpp>

#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr float kCoincident = 1e-6F;  // in asset diagonals
// Test points shared out among the triangles by area, in addition to each one's centroid.
constexpr double kExtraPoints = 65536;

bool have_same_corners(const Mesh& mesh, const kernel::Triangle& a, const kernel::Triangle& b) {
  return std::ranges::is_permutation(a.vertex, b.vertex, [&](uint32_t x, uint32_t y) {
    return mesh.position(x) == mesh.position(y);
  });
}

// Returns a triangle that duplicates or overlaps triangle `t`, or VB_NONE.
uint32_t find_coincident_triangle(const Mesh& mesh, const kernel::EmbreeBvh& bvh, uint32_t t,
                                  uint32_t points) {
  const kernel::Triangle& triangle = mesh.triangles[t];
  const glm::vec3 normal = from_kernel(triangle.normal);
  for (uint32_t i = 0; i < points; ++i) {
    const kernel::Vec3 at =
        i == 0 ? kernel::grey(1.0F / 3) : sobol_triangle_point(t, i) * 0.97F + kernel::grey(0.01F);
    const kernel::Ray ray{to_kernel(mesh.point(triangle, at) + normal * kCoincident), 0,
                          to_kernel(-normal), 2 * kCoincident, t};
    const uint32_t hit = kernel::closest_hit(bvh.bvhs(), kernel::kCastsSolid, &ray).triangle;
    if (hit == VB_NONE) continue;
    const kernel::Triangle& other = mesh.triangles[hit];
    if (have_same_corners(mesh, triangle, other) ||
        glm::dot(normal, from_kernel(other.normal)) > 0.999F)
      return hit;
  }
  return VB_NONE;
}

void count_coincident_triangles(Mesh& mesh, std::vector<FaceFaults>& faults) {
  for (kernel::Surface& surface : mesh.surfaces) surface.casting = kernel::kCastsSolid;
  const kernel::EmbreeBvh bvh(mesh.vertices, mesh.triangles, mesh.surfaces, kernel::best_isa(),
                              thread_count(), kernel::HitFilter::kSkipOwnTriangle);
  double area = 0;
  for (const kernel::Triangle& triangle : mesh.triangles) area += mesh.area(triangle);
  std::vector<uint32_t> coincident(mesh.triangles.size());
  parallel_for_batched(coincident.size(), [&](size_t t) {
    const double extra = std::min(kExtraPoints * mesh.area(mesh.triangles[t]) / area, 256.0);
    coincident[t] = find_coincident_triangle(mesh, bvh, static_cast<uint32_t>(t),
                                             1 + static_cast<uint32_t>(extra));
  });
  for (uint32_t t = 0; t < coincident.size(); ++t) {
    if (coincident[t] == VB_NONE) continue;
    const kernel::Triangle& other = mesh.triangles[coincident[t]];
    const bool duplicate = have_same_corners(mesh, mesh.triangles[t], other);
    // Of two triangles that duplicate each other, the first is the original and is not counted.
    if (duplicate && coincident[t] > t && coincident[coincident[t]] == t) continue;
    FaceFaults& own = faults[mesh.surface_parts[mesh.triangles[t].surface]];
    ++(duplicate ? own.duplicate : own.overlapping);
    if (&own != &faults[mesh.surface_parts[other.surface]])
      own.other_part = mesh.surface_parts[other.surface];
  }
}

// Two faces that are wound alike run along their shared edge in opposite directions.
size_t count_seams(std::span<const glm::uvec3> triangles, const Mesh& mesh) {
  // Pairs of an edge's hash, with its direction in the lowest bit, and the opposite corner's hash.
  std::vector<std::pair<uint64_t, uint64_t>> edges;
  for (const glm::uvec3 t : triangles) {
    const std::array corners{hash_position(mesh.vertices[t.x]), hash_position(mesh.vertices[t.y]),
                             hash_position(mesh.vertices[t.z])};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
    for (size_t c = 0; c < 3; ++c) {
      const uint64_t from = corners[c];
      const uint64_t to = corners[(c + 1) % 3];
      edges.emplace_back((from + to) << 1 | (from < to ? 1 : 0), corners[(c + 2) % 3]);
    }
  }
  std::ranges::sort(edges);
  size_t seams = 0;
  for (size_t i = 0, end = 0; i < edges.size(); i = end) {
    while (end < edges.size() && edges[end].first >> 1 == edges[i].first >> 1) ++end;
    if (end == i + 2 && edges[i].first == edges[i + 1].first &&
        edges[i].second != edges[i + 1].second)
      ++seams;
  }
  return seams;
}

FaceFaults inspect_part(const Scene& scene, const Part& part, const Mesh& mesh) {
  const auto triangles =
      std::span(scene.triangles).subspan(part.triangles.first, part.triangles.count);
  FaceFaults faults;
  double area = 0;
  double volume = 0;
  glm::dvec3 opening(0);
  for (const glm::uvec3 t : triangles) {
    glm::dvec3 facing = area_vector(scene, t);
    const glm::dvec3 corner = scene.positions[t.x];
    const double longest = std::max(glm::distance(corner, scene.positions[t.y]),
                                    glm::distance(corner, scene.positions[t.z]));
    if (glm::length(facing) <= 1e-7 * longest * longest) {
      ++faults.degenerate;
      continue;
    }
    if (!part.flat && glm::dot(facing, glm::dvec3(scene.normals[t.x] + scene.normals[t.y] +
                                                  scene.normals[t.z])) < 0) {
      ++faults.against_winding;
      facing = -facing;
    }
    area += glm::length(facing);
    opening += facing;
    volume += glm::dot(facing, corner - scene.positions[triangles[0].x]);
  }
  faults.inside_out = glm::length(opening) < 1e-6 * area && volume < -1e-4 * area * std::sqrt(area);
  faults.seams = count_seams(triangles, mesh);
  return faults;
}

}  // namespace

std::vector<FaceFaults> find_face_faults(const Scene& scene, KernelScene prepared) {
  std::vector<FaceFaults> faults(scene.parts.size());
  parallel_for(faults.size(),
               [&](size_t p) { faults[p] = inspect_part(scene, scene.parts[p], prepared.mesh); });
  count_coincident_triangles(prepared.mesh, faults);
  return faults;
}

}  // namespace vbake
