#include "bake/refine/refine_input.h"

namespace vbake {

RefineInput prepare_refinement(const Scene& asset, KernelScene scene, const Settings& settings) {
  constexpr double kSixteenRoundings = 0x1p-20;
  RefineInput input{std::move(scene), asset.triangles, {}};
  const Roles roles = assign_roles(asset, settings);
  for (const Part& part : asset.parts) {
    const Role& role = roles.parts[input.parts.size()];
    double reach = 0;
    for (uint32_t v = part.vertices.first; v < part.vertices.end(); ++v)
      reach = std::max(reach, glm::distance(asset.positions[v], glm::dvec3(part.world[3])));
    input.parts.push_back(
        {role.is_drawn ? role.levels : 0,
         role.refines && role.is_drawn && part.is_refinable ? static_cast<float>(role.refine_factor)
                                                            : 0,
         static_cast<float>(kSixteenRoundings * reach * input.scene.space.scale)});
  }
  return input;
}

}  // namespace vbake
