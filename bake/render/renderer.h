// Pictures of baked values, by casting rays: no display or GPU is needed.
#pragma once

#include "bake/render/ground_shadow.h"
#include "bake/render/vertex_colors.h"
#include "bake/scene/camera_view.h"
#include "bake/scene/kernel_scene.h"

namespace vbake {

// It shows the asset's finest level of detail, over the ground's shadow if the settings have one.
class Renderer {
 public:
  Renderer(KernelScene scene, const Settings& settings);

  const KernelSpace& space() const { return scene_.space; }

  // From the direction `back`, and as close as shows every triangle.
  CameraView frame_asset(glm::dvec3 back, Resolution size) const;
  // From above the front left, or the opposite if most of a flat asset faces there.
  glm::dvec3 usual_direction() const;

  // So that nearly all that is seen fits the picture's range, however bright a lamp's housing is.
  float measure_exposure(const VertexColors& coloring, std::span<const CameraView> views) const;

  // Fills `size` pixels of an RGB picture, from `corner` on.
  void render(const VertexColors& coloring, const CameraView& view, float exposure, Resolution size,
              glm::uvec2 corner, Picture& picture) const;

 private:
  struct Shade {
    glm::vec3 surface{0};
    glm::vec3 backdrop{0};  // which takes no exposure
  };

  Shade shade(const VertexColors& coloring, bool with_albedo, kernel::Ray ray) const;
  glm::vec3 shade_hit(const VertexColors& coloring, bool with_albedo, const kernel::Hit& hit,
                      glm::vec3& transmitted) const;

  KernelScene scene_;
  std::unique_ptr<kernel::EmbreeBvh> bvh_;
  kernel::World world_;
  std::optional<GroundShadow> ground_;
};

}  // namespace vbake
