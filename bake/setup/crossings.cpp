#include "bake/setup/crossings.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <glm/geometric.hpp>
#include <utility>

#include "bake/parallel.h"
#include "bake/scene/box.h"

namespace vbake {
namespace {

constexpr int kMaxCrossingsPerEdge = 8;
constexpr uint32_t kCrowd = 512;
constexpr float kCrowdedMargin = 0.02F;  // as a share of the edge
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

// Whether each vertex lies where very many triangles meet. A rare one is taken to, by its hash.
std::vector<bool> find_crowded_vertices(const Mesh& mesh) {
  std::vector<uint32_t> uses(mesh.vertices.size());
  for (const kernel::Triangle& triangle : mesh.triangles) {
    for (const uint32_t vertex : triangle.vertex) ++uses[vertex];
  }
  std::vector<uint32_t> by_place(std::bit_ceil(2 * uses.size()));
  const auto at = [&](size_t v) -> uint32_t& {
    return by_place[hash_position(mesh.vertices[v]) & (by_place.size() - 1)];
  };
  for (size_t v = 0; v < uses.size(); ++v) at(v) += uses[v];
  std::vector<bool> crowded(uses.size());
  for (size_t v = 0; v < uses.size(); ++v) crowded[v] = at(v) > kCrowd;
  return crowded;
}

// A ray runs just above each edge, and a little past its ends. It stops short of a crowded corner,
// where it would have to test every triangle.
void add_edge_rays(const Mesh& mesh, const std::vector<bool>& crowded, uint32_t t, EdgeRays& rays) {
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
    const auto margin = [&](size_t end) {
      return crowded[triangle.vertex[end % 3]] ? kCrowdedMargin * length : 0;
    };
    rays.add(
        t, {to_kernel(o), margin(corner), to_kernel(d), length + 2 * overshoot - margin(corner + 1),
            mesh.surfaces[triangle.surface].levels});
  }
}

// Which triangles lie near one that has sites, on a coarse grid. The others cannot cross any.
std::vector<uint32_t> list_near_sites(const Mesh& mesh) {
  constexpr int kCells = 64;
  std::vector<uint32_t> near(mesh.triangles.size());
  std::iota(near.begin(), near.end(), 0);
  if (mesh.vertex_surfaces.size() == mesh.vertices.size()) return near;
  std::vector<bool> occupied(size_t{kCells} * kCells * kCells);
  // Calls visit(cell) for the cells of the triangle's box, until it returns true.
  const auto visit_cells = [&](const kernel::Triangle& triangle, const auto& visit) {
    Box box;
    for (const uint32_t vertex : triangle.vertex) box.add(mesh.position(vertex));
    const auto cell_of = [](glm::vec3 point) {
      return glm::ivec3(glm::clamp((point + 0.5F) * float{kCells}, 0.0F, float{kCells - 1}));
    };
    const float margin = 16 * mesh.ray_offset(triangle);
    const glm::ivec3 low = cell_of(box.low - margin);
    const glm::ivec3 high = cell_of(box.high + margin);
    for (int x = low.x; x <= high.x; ++x) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int z = low.z; z <= high.z; ++z) {
          const int cell = (x * kCells + y) * kCells + z;
          if (visit(static_cast<size_t>(cell))) return true;
        }
      }
    }
    return false;
  };
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!mesh.has_sites(triangle)) continue;
    visit_cells(triangle, [&](size_t cell) {
      occupied[cell] = true;
      return false;
    });
  }
  std::erase_if(near, [&](uint32_t t) {
    return !visit_cells(mesh.triangles[t], [&](size_t cell) -> bool { return occupied[cell]; });
  });
  return near;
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
  const std::vector<bool> crowded = find_crowded_vertices(mesh);
  std::vector<std::atomic<bool>> crossed(mesh.triangles.size());
  const std::vector<uint32_t> near = list_near_sites(mesh);
  parallel_for((near.size() + kTrianglesPerQueue - 1) / kTrianglesPerQueue, [&](size_t queue) {
    EdgeRays rays;
    const size_t first = queue * kTrianglesPerQueue;
    for (size_t i = first; i < std::min(first + kTrianglesPerQueue, near.size()); ++i)
      add_edge_rays(mesh, crowded, near[i], rays);
    traced += mark_crossings(mesh, bvh.tracer(kernel::kCastsSolid), rays, crossed);
    if (has_layers) traced += mark_crossings(mesh, bvh.tracer(kernel::kCastsLayer), rays, crossed);
  });
  return {{crossed.begin(), crossed.end()}, traced};
}

}  // namespace vbake
