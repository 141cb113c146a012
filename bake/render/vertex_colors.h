// An output as a colour for each vertex.
#pragma once

#include <glm/vec3.hpp>

#include "bake/vertex_data.h"

namespace vbake {

inline constexpr const char* kShaded = "shaded";

struct VertexColors {
  std::string label;
  std::vector<glm::vec3> colors;  // linear
  bool is_light = false;          // if true, the colours are exposed and tone-mapped
  bool with_albedo = false;
};

// `name` is a dataset's name, NAME:K for one SH coefficient, or "shaded": the illumination, or else
// the ao, times the albedo. Throws BadInput, listing the valid names.
VertexColors color_vertices(const VertexData& data, const std::string& name);

}  // namespace vbake
