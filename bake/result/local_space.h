// Takes baked vectors and SH from world space to that of a part, where its NORMAL is.
#pragma once

#include <glm/mat3x3.hpp>
#include <span>
#include <vector>

namespace vbake {

class LocalSpace {
 public:
  // `to_world` may scale, shear and mirror. If it flattens, local space is taken to be the world's.
  LocalSpace(const glm::dmat3& to_world, size_t coefficients);

  // The direction that a renderer's normal matrix takes back to `world`.
  glm::vec3 normal(glm::vec3 world) const;

  // Turned by the rotation or reflection nearest to `to_world`: SH cannot be stretched.
  // Each coefficient has `channels` floats.
  void turn_sh(std::span<const float> world, size_t channels, std::span<float> local) const;

 private:
  glm::dmat3 for_normals_{1};
  size_t coefficients_;
  std::vector<float> sh_matrix_;
};

}  // namespace vbake
