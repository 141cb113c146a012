// Measures the light at single points of the surface, on the CPU, with the bake's own transport.
// Paths are followed to their end, so the scene must have no link distances yet.
#pragma once

#include <atomic>

#include "bake/scene/kernel_scene.h"

namespace vbake {

struct ProbedLight {
  glm::vec4 light{0};  // the illumination's red, green and blue, and then `ao`
  glm::vec4 noise{0};  // one draw of it: half the difference between two halves of the paths
};

// Any number of threads may call it at once.
class Prober {
 public:
  // `world` is the scene's. `sky` is the radiance of a sky with no picture.
  Prober(const KernelScene& scene, const kernel::World& world, kernel::Isa isa, glm::vec3 sky);

  // One draw of how much each point is seen, from around and by the eyes.
  std::vector<float> look(std::span<const MeshPoint> points, uint32_t seed) const;

  std::vector<ProbedLight> trace(std::span<const MeshPoint> points, uint32_t paths,
                                 uint32_t seed) const;

  uint64_t rays() const { return rays_; }

 private:
  std::vector<kernel::Surface> surfaces_;
  kernel::World world_;
  kernel::Isa isa_;
  kernel::Vec3 sky_;
  mutable std::atomic<uint64_t> rays_ = 0;
};

}  // namespace vbake
