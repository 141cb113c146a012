#include "bake/setup/crossings.h"

#include <algorithm>
#include <atomic>
#include <glm/geometric.hpp>

#include "bake/parallel.h"

namespace vbake {

// Traces a ray just above each edge and a little past its ends. If two triangles cut or touch, an
// edge of one meets the other.
Crossings find_crossings(const Mesh& mesh, const kernel::SceneBvh& bvh) {
  constexpr int kMaxCrossingsPerEdge = 8;
  std::atomic<uint64_t> rays = 0;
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
  return {{crossed.begin(), crossed.end()}, rays};
}

}  // namespace vbake
