// The ground has no vertices to bake, so its shadow is a picture.
#pragma once

#include <glm/vec2.hpp>

#include "bake/scene/kernel_scene.h"

namespace vbake {

// The ao of the ground, seen from above: columns run along +X and rows along +Z.
class GroundShadow {
 public:
  // The picture extends `margin` times the asset's height past its footprint, and fades out towards
  // the edge. `pixels` is the length of its longer side. Blockers cast no shadow, since the picture
  // moves with the asset.
  GroundShadow(KernelScene scene, const Settings& settings, double margin, uint32_t pixels);

  // Both work in kernel space.
  float height() const { return height_; }
  float openness(glm::vec3 position) const;

  // The flat rectangle that the picture covers, in world space.
  const Bounds& rectangle() const { return rectangle_; }

  // A black picture, with the shadow as its alpha.
  Picture to_picture() const;

 private:
  float at(glm::ivec2 pixel) const;

  float height_;
  glm::vec2 low_{};
  float step_ = 0;
  glm::ivec2 size_{};
  Bounds rectangle_;
  std::vector<float> open_;
};

}  // namespace vbake
