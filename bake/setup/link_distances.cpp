// A link replaces the light at a hit by the mean around a vertex. That is wrong where the mean
// covers surface unlike the hit, so those paths are bounced on instead:
// - from close by, where the receiver sees only a piece of the site's surface;
// - where another surface cuts or stands on the site's triangles, and so hides some of them;
// - where the site's shading normal is far from its triangles' normals, which bounces use.
#include "bake/setup/link_distances.h"

#include <algorithm>
#include <atomic>
#include <glm/geometric.hpp>

#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr float kLinkDistanceInEdges = 0.5F;  // as a share of the site's longest edge
constexpr double kMinFlatness = 0.87;  // mean cosine between a site's normal and its triangles'
constexpr int kMaxCrossingsPerEdge = 8;

// Traces a ray just above each edge and a little past its ends. If two triangles cut or touch, an
// edge of one meets the other.
std::vector<std::atomic<bool>> find_crossed_triangles(const Mesh& mesh,
                                                      const kernel::EmbreeBvh& bvh,
                                                      std::atomic<uint64_t>& rays) {
  const bool has_layers =
      std::ranges::count(mesh.surfaces, kernel::kCastsLayer, &kernel::Surface::casting) > 0;
  std::vector<std::atomic<bool>> crossed(mesh.triangles.size());
  parallel_for_batched(mesh.triangles.size(), [&](size_t t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    const uint32_t levels = mesh.surfaces[triangle.surface].levels;
    const float offset = mesh.ray_offset(triangle);
    const float height = 8 * offset;
    const float overshoot = 4 * offset;
    uint64_t traced = 0;
    for (size_t corner = 0; corner < 3; ++corner) {
      const float length = glm::length(mesh.edge(triangle, corner));
      if (length < offset) continue;
      const glm::vec3 d = mesh.edge(triangle, corner) / length;
      const glm::vec3 o = mesh.position(triangle.vertex[corner]) +
                          from_kernel(triangle.normal) * height - d * overshoot;
      for (uint32_t casting = 0; casting < (has_layers ? 2 : 1); ++casting) {
        kernel::Ray ray{to_kernel(o), 0, to_kernel(d), length + 2 * overshoot, levels};
        for (int crossing = 0; crossing < kMaxCrossingsPerEdge && ray.start < ray.end; ++crossing) {
          ++traced;
          const kernel::Hit hit = kernel::closest_hit(bvh.bvhs(), casting, &ray);
          if (hit.triangle == VB_NONE) break;
          crossed[t] = true;
          crossed[hit.triangle] = true;
          ray.start = hit.distance + 2 * offset;
        }
      }
    }
    rays += traced;
  });
  return crossed;
}

}  // namespace

uint64_t assign_link_distances(Mesh& mesh, uint32_t sites, const kernel::EmbreeBvh& bvh) {
  std::atomic<uint64_t> rays = 0;
  const auto crossed = find_crossed_triangles(mesh, bvh, rays);
  std::vector<float> distances(sites);
  std::vector<double> excess_flatness(sites);
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    if (!mesh.has_sites(triangle)) continue;
    const double area = mesh.area(triangle);
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t vertex = triangle.vertex[corner];
      const uint32_t site = mesh.vertices[vertex].site;
      const double cosine = glm::dot(mesh.normal(vertex), from_kernel(triangle.normal));
      excess_flatness[site] += area * (cosine - kMinFlatness);
      const float edge = std::max(glm::length(mesh.edge(triangle, corner)),
                                  glm::length(mesh.edge(triangle, corner, 2)));
      // Where the normal faces behind a triangle, the site has samples from both of its sides.
      const bool never_link = crossed[t] || cosine <= 0;
      distances[site] =
          std::max(distances[site], never_link ? VB_FAR : kLinkDistanceInEdges * edge);
    }
  }
  for (kernel::Vertex& vertex : mesh.vertices) {
    vertex.link_distance = excess_flatness[vertex.site] < 0 ? VB_FAR : distances[vertex.site];
  }
  return rays;
}

}  // namespace vbake
