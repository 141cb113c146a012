// Transforms baked directions and SH from world space to a part's local space, which its NORMAL is
// in.
#pragma once

#include <glm/mat3x3.hpp>
#include <span>
#include <vector>

namespace vbake {

class LocalSpace {
 public:
  // `to_world` may scale, shear and mirror. If it is singular, local space is taken to be world
  // space.
  LocalSpace(const glm::dmat3& to_world, size_t coefficients);

  // The direction that a renderer's normal matrix takes back to `world`.
  glm::vec3 normal(glm::vec3 world) const;

  // Transforms SH by the rotation or reflection nearest to `to_world`, since SH cannot be
  // stretched. Each coefficient has `channels` floats.
  void rotate_sh(std::span<const float> world, size_t channels, std::span<float> local) const;

 private:
  glm::dmat3 for_normals_{1};
  size_t coefficients_;
  std::vector<float> sh_matrix_;
};

}  // namespace vbake
