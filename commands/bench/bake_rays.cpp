#include "commands/bench/bake_rays.h"

#include "kernels/cpu/single_ray.h"

namespace vbake {
namespace {

constexpr size_t kMostTriangles = 32768;
constexpr size_t kTrianglesInARow = 1024;  // as in a block, so that the cache is used as in a bake
constexpr uint32_t kPathsPerTriangle = 16;
constexpr uint32_t kBounces = 3;
constexpr float kBouncingShare = 0.3F;  // of the hits; a bake ends the rest in links

void add_path(const kernel::World& world, uint32_t t, uint32_t index,
              std::vector<kernel::Ray>& rays) {
  const uint32_t seed = kernel::mix_bits(t);
  kernel::LightPath path = kernel::start_path(
      &world, &world.triangles[t], kernel::draw_point(&world, {}, seed, index), seed, index);
  for (;;) {
    const kernel::Ray ray = rays.emplace_back(kernel::make_ray(&world, &path, path.direction));
    if (path.depth == kBounces || kernel::path_random(&path, kernel::kRoulette) > kBouncingShare)
      return;
    const kernel::Hit hit = kernel::find_hit(&world, &path, kernel::kCastsSolid, ray);
    if (hit.triangle == VB_NONE) return;
    ++path.depth;
    kernel::move_to_hit(&world, &path, &ray, &hit, false);
    kernel::choose_bounce_direction(&world, &path);
  }
}

}  // namespace

std::vector<kernel::RayQueue> draw_bake_rays(const KernelScene& scene) {
  const auto bvh = scene.build_bvh();
  const kernel::World world = scene.world(bvh.get());
  const size_t triangles = scene.mesh.triangles.size();
  std::vector<kernel::Ray> rays;
  for (uint32_t t = 0; t < triangles; ++t) {
    if (t / kTrianglesInARow % (triangles / kMostTriangles + 1) != 0) continue;
    for (uint32_t index = 0; index < kPathsPerTriangle; ++index) add_path(world, t, index, rays);
  }
  std::vector<kernel::RayQueue> queues(rays.size() / VB_QUEUE_SIZE + 1);
  for (size_t i = 0; i < queues.size() * VB_QUEUE_SIZE; ++i)
    kernel::put_ray(&queues[i / VB_QUEUE_SIZE], i % VB_QUEUE_SIZE, &rays[i % rays.size()]);
  return queues;
}

}  // namespace vbake
