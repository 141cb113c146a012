#include "bake/ground_shadow.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "bake/parallel.h"
#include "kernels/sobol_table.h"

namespace vbake {
namespace {

constexpr size_t kSide = 97;
constexpr uint32_t kRays = 128;
constexpr float kHalfExtent = 1.5F;

// Lines of the grid crowd towards the middle, where the asset stands. Both ends run from -1 to 1.
float widen(float even) { return even * (0.25F + 0.75F * even * even); }

float narrow(float wide) {
  const float half = wide / 1.5F;
  const float root = std::sqrt(half * half + 1.0F / 729);
  return std::cbrt(half + root) + std::cbrt(half - root);
}

float position_of(size_t line) {
  return kHalfExtent * widen(2 * static_cast<float>(line) / (kSide - 1) - 1);
}

float line_of(float position) {
  return std::clamp((narrow(position / kHalfExtent) + 1) / 2, 0.0F, 0.9999F) * (kSide - 1);
}

}  // namespace

GroundShadow::GroundShadow(const Mesh& mesh, const kernel::RayTree& tree, const Ground& ground)
    : height_(mesh.frame.ground_height(ground.height)), grid_(kSide * kSide) {
  const uint32_t* table = kernel::sobol_table().data();
  parallel_for(grid_.size(), [&](size_t cell) {
    // Every point has the same directions, which keeps the shadow smooth.
    uint32_t open = 0;
    for (uint32_t i = 0; i < kRays; ++i) {
      const kernel::Vec3 d = kernel::cosine_point(kernel::sobol_number(table, 0, i, 0),
                                                  kernel::sobol_number(table, 0, i, 1));
      const kernel::Ray ray{{position_of(cell % kSide), height_, position_of(cell / kSide)},
                            0,
                            {d.x, d.z, d.y},
                            VB_FAR};
      if (!tree.is_blocked(ray)) ++open;
    }
    grid_[cell] = static_cast<float>(open) / kRays;
  });
}

float GroundShadow::openness(glm::vec3 position) const {
  const glm::vec2 line(line_of(position.x), line_of(position.z));
  const float* near = &grid_[static_cast<size_t>(line.y) * kSide + static_cast<size_t>(line.x)];
  const glm::vec2 part = glm::fract(line);
  const float open = glm::mix(glm::mix(near[0], near[1], part.x),
                              glm::mix(near[kSide], near[kSide + 1], part.x), part.y);
  const float beyond = std::max(std::abs(position.x), std::abs(position.z)) / kHalfExtent;
  return glm::mix(open, 1.0F, glm::smoothstep(0.5F, 1.0F, beyond));
}

}  // namespace vbake
