#include "bake/setup/crossings.h"

#include <algorithm>
#include <atomic>
#include <glm/geometric.hpp>
#include <utility>

#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr int kMaxCrossingsPerEdge = 8;
constexpr size_t kTrianglesPerQueue = VB_QUEUE_SIZE / 3;

struct EdgeRays {
  kernel::RayQueue queue;
  std::array<uint32_t, VB_QUEUE_SIZE> triangles;
  uint32_t count = 0;

  void add(uint32_t triangle, const kernel::Ray& ray) {
    triangles[count] = triangle;
    kernel::put_ray(&queue, count++, &ray);
  }
};

// A ray runs just above each edge, and a little past its ends.
void add_edge_rays(const Mesh& mesh, uint32_t t, EdgeRays& rays) {
  const kernel::Triangle& triangle = mesh.triangles[t];
  const float offset = mesh.ray_offset(triangle);
  const float height = 8 * offset;
  const float overshoot = 4 * offset;
  for (size_t corner = 0; corner < 3; ++corner) {
    const float length = glm::length(mesh.edge(triangle, corner));
    if (length < offset) continue;
    const glm::vec3 d = mesh.edge(triangle, corner) / length;
    const glm::vec3 o = mesh.position(triangle.vertex[corner]) +
                        from_kernel(triangle.normal) * height - d * overshoot;
    rays.add(t, {to_kernel(o), 0, to_kernel(d), length + 2 * overshoot,
                 mesh.surfaces[triangle.surface].levels});
  }
}

// Returns the rays traced.
uint64_t mark_crossings(const Mesh& mesh, const kernel::Tracer& tracer, EdgeRays rays,
                        std::vector<std::atomic<bool>>& crossed) {
  uint64_t traced = 0;
  for (int crossing = 0; crossing < kMaxCrossingsPerEdge && rays.count > 0; ++crossing) {
    tracer.trace(kernel::Query::kClosest, rays.queue, rays.count);
    traced += rays.count;
    for (uint32_t i = 0, count = std::exchange(rays.count, 0); i < count; ++i) {
      const kernel::Hit hit = kernel::get_hit(&rays.queue, i);
      if (hit.triangle == VB_NONE) continue;
      const uint32_t t = rays.triangles[i];
      crossed[t].store(true, std::memory_order_relaxed);
      crossed[hit.triangle].store(true, std::memory_order_relaxed);
      kernel::Ray ray = kernel::get_ray(&rays.queue, i);
      ray.start = hit.distance + 2 * mesh.ray_offset(mesh.triangles[t]);
      if (ray.start < ray.end) rays.add(t, ray);
    }
  }
  return traced;
}

}  // namespace

// If two triangles cut or touch, an edge of one meets the other.
Crossings find_crossings(const Mesh& mesh, const kernel::SceneBvh& bvh) {
  std::atomic<uint64_t> traced = 0;
  const bool has_layers =
      std::ranges::count(mesh.surfaces, kernel::kCastsLayer, &kernel::Surface::casting) > 0;
  std::vector<std::atomic<bool>> crossed(mesh.triangles.size());
  parallel_for((crossed.size() + kTrianglesPerQueue - 1) / kTrianglesPerQueue, [&](size_t queue) {
    EdgeRays rays;
    const size_t first = queue * kTrianglesPerQueue;
    for (size_t t = first; t < std::min(first + kTrianglesPerQueue, crossed.size()); ++t)
      add_edge_rays(mesh, static_cast<uint32_t>(t), rays);
    traced += mark_crossings(mesh, bvh.tracer(kernel::kCastsSolid), rays, crossed);
    if (has_layers) traced += mark_crossings(mesh, bvh.tracer(kernel::kCastsLayer), rays, crossed);
  });
  return {{crossed.begin(), crossed.end()}, traced};
}

}  // namespace vbake
