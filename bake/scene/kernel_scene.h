#pragma once

#include "bake/scene/mesh.h"
#include "bake/scene/sky.h"
#include "bake/update_basis.h"
#include "kernels/bvh/scene_bvh.h"
#include "kernels/device.h"

namespace vbake {

struct Lights {
  std::vector<kernel::LightGroup> groups;
  std::vector<kernel::Lamp> lamps;
  std::vector<kernel::Emitter> emitters;
  std::vector<kernel::EmitterNode> emitter_nodes;
};

// An asset with its blockers, its lights and its rules applied: all that the light depends on.
struct KernelScene {
  KernelSpace space;
  kernel::Constants constants{};
  Mesh mesh;
  Lights lights;
  SplitSky sky;
  std::vector<kernel::Eye> eyes;
  // Only an excerpt has one. Its sides, its decals and the weights of its eyes are settled too.
  std::vector<SurveyScale> scale_of_whole;

  std::vector<std::string> group_names;
  std::vector<std::string> part_paths;
  std::vector<std::string> notes;
  std::vector<std::string> remarks;  // those notes that tell what was found, and of no fault

  // Whether only some of the asset has sites, for an update.
  bool is_excerpt() const { return !scale_of_whole.empty(); }

  // Calls visit(name, array) for each array that a pass reads.
  template <class Self, class Visit>
  static void for_each_array(Self& scene, const Visit& visit) {
    visit("vertices", scene.mesh.vertices);
    visit("uv_colors", scene.mesh.uv_colors);
    visit("triangles", scene.mesh.triangles);
    visit("surfaces", scene.mesh.surfaces);
    visit("textures", scene.mesh.textures);
    visit("texels", scene.mesh.texels);
    visit("wheels", scene.mesh.wheels);
    visit("vertex_surfaces", scene.mesh.vertex_surfaces);
    visit("decal_candidates", scene.mesh.decal_candidates);
    visit("surface_parts", scene.mesh.surface_parts);
    visit("lamp_places", scene.mesh.lamp_places);
    visit("eyes", scene.eyes);
    visit("scale_of_whole", scene.scale_of_whole);
    visit("groups", scene.lights.groups);
    visit("lamps", scene.lights.lamps);
    visit("emitters", scene.lights.emitters);
    visit("emitter_nodes", scene.lights.emitter_nodes);
    visit("sky_map", scene.sky.map);
    visit("sky_map_sh", scene.sky.map_sh);
    visit("sky_spots", scene.sky.spots);
  }

  // The World points into this scene. Without a BVH, it can only look up materials.
  kernel::World world(const kernel::SceneBvh* bvh = nullptr) const;

  kernel::SizedWorld sized_world(const kernel::SceneBvh* bvh = nullptr) const;

  std::unique_ptr<kernel::SceneBvh> build_bvh(kernel::Isa isa = kernel::best_isa(),
                                              bool has_spatial_splits = false,
                                              const kernel::StoredTrees& stored = {}) const;
};

// The columns that the scene's lights need.
kernel::RowLayout lay_out_row(const KernelScene& scene, uint32_t least_bands, bool is_directional);

// Unless `space` is given, it is fitted to the asset. Throws BadInput.
KernelScene prepare_scene(const Scene& asset, const Settings& settings,
                          const std::optional<KernelSpace>& space = {});

// The albedo at each of the asset's vertices.
std::vector<glm::vec3> vertex_albedos(const KernelScene& scene);

}  // namespace vbake
