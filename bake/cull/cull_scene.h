#pragma once

#include "bake/scene/camera_view.h"
#include "bake/settings/settings.h"
#include "kernels/bvh/scene_bvh.h"

namespace vbake {

// An asset and its views, with the rules applied: all that culling depends on. Triangles keep their
// indices, and each part is one surface.
struct CullScene {
  std::vector<kernel::Vertex> vertices;
  std::vector<kernel::Triangle> triangles;
  std::vector<kernel::Surface> surfaces;  // solid if the part may occlude, and a layer if not
  std::vector<Range> part_vertices;
  std::vector<raster::Box> boxes;
  // A one-bit mask for each level of detail whose set of parts differs from all earlier levels'.
  std::vector<uint32_t> levels;
  std::vector<uint32_t> occluder_levels;  // by triangle: the levels in which it is an occluder
  std::vector<uint32_t> kept_parts;       // parts that --strip keeps whole, whether seen or not
  std::vector<CameraView> views;

  bool orbits = false;
  std::vector<std::string> view_names;
  std::vector<std::string> notes;

  // Calls visit(name, array) for each array that a pass reads.
  template <class Self, class Visit>
  static void for_each_array(Self& scene, const Visit& visit) {
    visit("the geometry", scene.vertices);
    visit("the triangles", scene.triangles);
    visit("a material or a rule", scene.surfaces);
    visit("the parts", scene.part_vertices);
    visit("the boxes", scene.boxes);
    visit("the levels of detail", scene.levels);
    visit("the occluders", scene.occluder_levels);
    visit("the parts that move", scene.kept_parts);
    visit("the views", scene.views);
  }

  size_t count_occluders() const;
  raster::Occluders build_occluders(uint32_t level) const;
};

// Stripping is permanent, so with `for_stripping` a part that moves or spins blocks no rays and is
// kept whole. Throws BadInput.
CullScene prepare_cull(const Scene& asset, const Settings& settings, bool for_stripping = false);

// The occluders alone, in the asset's space: one part for each level of detail.
Scene extract_occluders(const Scene& asset, const CullScene& scene);

}  // namespace vbake
