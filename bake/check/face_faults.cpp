#include "bake/check/face_faults.h"

#include <glm/geometric.hpp>

#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr float kCoincident = 1e-6F;  // in asset diagonals
// Test points shared out among the triangles by area, in addition to each one's centroid.
constexpr double kExtraPoints = 65536;

// For each triangle, the first one with the same corners in a level of detail that they share.
std::vector<uint32_t> find_originals(const Mesh& mesh) {
  std::vector<std::pair<std::array<uint64_t, 3>, uint32_t>> keys(mesh.triangles.size());
  parallel_for_batched(keys.size(), [&](size_t t) {
    std::ranges::transform(mesh.triangles[t].vertex, keys[t].first.begin(),
                           [&](uint32_t v) { return hash_position(mesh.vertices[v]); });
    std::ranges::sort(keys[t].first);
    keys[t].second = static_cast<uint32_t>(t);
  });
  parallel_sort(keys);
  const auto levels_of = [&](uint32_t t) {
    return mesh.surfaces[mesh.triangles[t].surface].levels;
  };
  std::vector<uint32_t> originals(keys.size());
  std::vector<uint32_t> firsts;  // of these corners; each is the first in some level
  uint32_t covered = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i > 0 && keys[i].first != keys[i - 1].first) {
      firsts.clear();
      covered = 0;
    }
    const uint32_t t = keys[i].second;
    const auto first = std::ranges::find_if(
        firsts, [&](uint32_t other) { return (levels_of(other) & levels_of(t)) != 0; });
    originals[t] = first != firsts.end() ? *first : t;
    if ((levels_of(t) & ~covered) != 0) firsts.push_back(t);
    covered |= levels_of(t);
  }
  return originals;
}

// Returns a triangle that overlaps triangle `t` and faces the same way, or VB_NONE.
uint32_t find_overlap(const Mesh& mesh, const kernel::Tracer& tracer, uint32_t t, uint32_t points) {
  const kernel::Triangle& triangle = mesh.triangles[t];
  const glm::vec3 normal = from_kernel(triangle.normal);
  for (uint32_t i = 0; i < points; ++i) {
    const kernel::Vec3 at =
        i == 0 ? kernel::grey(1.0F / 3) : sobol_triangle_point(t, i) * 0.97F + kernel::grey(0.01F);
    const kernel::Ray ray{to_kernel(mesh.point(triangle, at) + normal * kCoincident), 0,
                          to_kernel(-normal), 2 * kCoincident,
                          mesh.surfaces[triangle.surface].levels};
    const uint32_t hit = tracer.find_other(ray, t);
    if (hit != VB_NONE && glm::dot(normal, from_kernel(mesh.triangles[hit].normal)) > 0.999F)
      return hit;
  }
  return VB_NONE;
}

void count_coincident_triangles(Mesh& mesh, std::vector<FaceFaults>& faults) {
  const auto count = [&](uint32_t t, uint32_t other, auto fault) {
    const uint32_t part = mesh.surface_parts[mesh.triangles[t].surface];
    const uint32_t other_part = mesh.surface_parts[mesh.triangles[other].surface];
    if (part >= faults.size()) return;  // a blocker's
    ++(faults[part].*fault);
    if (other_part != part && other_part < faults.size()) faults[part].other_part = other_part;
  };
  // A stack of copies would make every ray test them all, so they go before any is traced.
  const std::vector<uint32_t> originals = find_originals(mesh);
  std::vector<kernel::Triangle> distinct;
  for (uint32_t t = 0; t < originals.size(); ++t) {
    if (originals[t] == t) {
      distinct.push_back(mesh.triangles[t]);
    } else {
      count(t, originals[t], &FaceFaults::duplicate);
    }
  }
  mesh.triangles = std::move(distinct);

  for (kernel::Surface& surface : mesh.surfaces) {
    surface.casting = kernel::kCastsSolid;
    surface.wheel = 0;
  }
  const kernel::SceneBvh bvh(mesh.geometry(), {.threads = thread_count()});
  double area = 0;
  for (const kernel::Triangle& triangle : mesh.triangles) area += mesh.area(triangle);
  std::vector<uint32_t> overlaps(mesh.triangles.size());
  parallel_for_batched(overlaps.size(), [&](size_t t) {
    const double extra = std::min(kExtraPoints * mesh.area(mesh.triangles[t]) / area, 256.0);
    overlaps[t] = find_overlap(mesh, bvh.tracer(kernel::kCastsSolid), static_cast<uint32_t>(t),
                               1 + static_cast<uint32_t>(extra));
  });
  for (uint32_t t = 0; t < overlaps.size(); ++t) {
    if (overlaps[t] != VB_NONE) count(t, overlaps[t], &FaceFaults::overlapping);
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
