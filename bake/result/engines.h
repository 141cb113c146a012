// What each engine's glTF importer does and needs. docs/engines.md names the source of each fact.
#pragma once

#include <glm/mat3x3.hpp>

#include "bake/settings/export_options.h"

namespace vbake {

struct Importer {
  const char* title = "";
  Axes axes = Axes::kGltf;
  bool flips_v = false;
  bool needs_float_uvs = false;
  bool reads_meshopt = true;
  bool reads_quantization = true;
  size_t uv_sets = 8;       // how many it keeps
  size_t texture_sets = 4;  // how many of them its materials can look a texture up with
  std::vector<const char*> set_names{};  // what a shader calls each one
  const char* texture_advice = "";       // for --occlusion-texture
  const char* pack_advice = "";
};

// Without an engine, limits that suit most.
const Importer& importer_of(std::optional<Engine> engine);

// The matrix that takes a vector in these axes to glTF's.
glm::dmat3 to_gltf_axes(Axes axes);

}  // namespace vbake
