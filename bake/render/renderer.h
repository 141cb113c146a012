// Pictures of baked values, by casting rays: no display or GPU is needed.
#pragma once

#include "bake/render/ground_shadow.h"
#include "bake/render/vertex_colors.h"
#include "bake/scene/back_to_back.h"
#include "bake/scene/camera_view.h"
#include "bake/scene/kernel_scene.h"

namespace vbake {

// Draws the asset's finest level of detail, over a ground shadow if the settings have a ground.
class Renderer {
 public:
  Renderer(KernelScene scene, const Settings& settings);

  const KernelSpace& space() const { return scene_.space; }

  // From now on, pictures show the edges, and mark those that end at a new vertex.
  void draw_edges(std::span<const NewVertex> new_vertices);

  // A view from the direction `back`, as close as possible while showing every triangle.
  CameraView frame_asset(glm::dvec3 back, Resolution size) const;
  // The default `back` direction: above the front left, or the opposite if a flat asset mostly
  // faces away.
  glm::dvec3 default_view_direction() const;

  // An exposure that fits nearly all visible values into the picture's range, ignoring outliers
  // such as a lamp's bright housing.
  float measure_exposure(const VertexColors& coloring, std::span<const CameraView> views) const;

  // Fills `size` pixels of an RGB picture, from `corner` on.
  void render(const VertexColors& coloring, const CameraView& view, float exposure, Resolution size,
              glm::uvec2 corner, Picture& picture) const;

 private:
  struct Shade {
    glm::vec3 surface{0};
    glm::vec3 backdrop{0};  // not scaled by the exposure
    kernel::Hit solid{};
  };

  // `beside` is the ray one pixel away.
  glm::vec3 add_edge(glm::vec3 color, const kernel::Hit& hit, const kernel::Ray& ray,
                     const kernel::Ray& beside) const;

  Shade shade(const VertexColors& coloring, bool with_albedo, kernel::Ray ray) const;
  glm::vec3 shade_hit(const VertexColors& coloring, bool with_albedo, const kernel::Ray& ray,
                      const kernel::Hit& hit, glm::vec3& transmitted) const;

  KernelScene scene_;
  std::unique_ptr<kernel::SceneBvh> bvh_;
  kernel::World world_;
  BackToBackFaces back_to_back_;
  std::optional<GroundShadow> ground_;
  std::vector<bool> is_new_;  // by vertex; empty unless edges are drawn
};

}  // namespace vbake
