#pragma once

#include "bake/mesh.h"
#include "bake/settings.h"
#include "kernels/cpu/ray_tree.h"

namespace vbake {

// How much of the sky the ground sees around the asset, on a grid. The ground has no vertices to
// bake, and a picture needs its shadow. Positions are in the kernels' space.
class GroundShadow {
 public:
  GroundShadow(const Mesh& mesh, const kernel::RayTree& tree, const Ground& ground);

  float height() const { return height_; }
  float openness(glm::vec3 position) const;

 private:
  float height_;
  std::vector<float> grid_;
};

}  // namespace vbake
