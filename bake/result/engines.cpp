#include "bake/result/engines.h"

namespace vbake {

const Importer& importer_of(std::optional<Engine> engine) {
  static const Importer any;
  static const std::array<Importer, kEngineNames.size()> importers{{
      {.title = "Unity",
       .axes = Axes::kUnity,
       .flips_v = true,
       .reads_meshopt = false,
       .texture_sets = 2,
       .set_names = {"UV0", "UV1", "UV2", "UV3", "UV4", "UV5", "UV6", "UV7"},
       .texture_advice = "leave Generate Lightmap UVs off, since it replaces UV1"},
      {.title = "Unreal",
       .axes = Axes::kUnreal,
       .needs_float_uvs = true,
       .reads_meshopt = false,
       .set_names = {"TexCoord[0]", "TexCoord[1]", "TexCoord[2]", "TexCoord[3]", "TexCoord[4]",
                     "TexCoord[5]", "TexCoord[6]", "TexCoord[7]"},
       .pack_advice = "turn on Use Full Precision UVs in the mesh's build settings"},
      {.title = "Godot",
       .needs_float_uvs = true,
       .reads_meshopt = false,
       .reads_quantization = false,
       .texture_sets = 2,
       .set_names = {"UV", "UV2", "CUSTOM0.xy", "CUSTOM0.zw", "CUSTOM1.xy", "CUSTOM1.zw",
                     "CUSTOM2.xy", "CUSTOM2.zw"},
       .texture_advice = "tick Ambient Occlusion > On UV2 in each material where the importer has "
                         "not, and do not import for lightmaps, which replace UV2",
       .pack_advice = "turn the importer's mesh compression off"},
      {.title = "three.js",
       .set_names = {"uv", "uv1", "uv2", "uv3", "texcoord_4", "texcoord_5", "texcoord_6",
                     "texcoord_7"}},
      {.title = "Blender",
       .axes = Axes::kBlender,
       .flips_v = true,
       .reads_meshopt = false,
       .texture_sets = 8,
       .set_names = {"UVMap", "UVMap.001", "UVMap.002", "UVMap.003", "UVMap.004", "UVMap.005",
                     "UVMap.006", "UVMap.007"},
       .texture_advice = "the occlusion texture is kept for export, but not rendered"},
  }};
  return engine ? importers.at(static_cast<size_t>(*engine)) : any;
}

glm::dmat3 to_gltf_axes(Axes axes) {
  if (axes == Axes::kUnity) return {-1, 0, 0, 0, 1, 0, 0, 0, 1};
  if (axes == Axes::kUnreal) return {1, 0, 0, 0, 0, 1, 0, 1, 0};
  return axes == Axes::kBlender ? glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0) : glm::dmat3(1);
}

}  // namespace vbake
