#include "bake/render/vertex_colors.h"

#include <fmt/format.h>

#include <glm/gtc/color_space.hpp>

#include "bake/scene/mesh.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

std::vector<glm::vec3> pick_colors(const VertexArray& array, size_t first, bool rgb) {
  std::vector<glm::vec3> colors;
  const size_t width = array.width();
  for (size_t i = first; i < array.values.size(); i += width)
    colors.push_back(rgb ? from_kernel(&array.values[i]) : glm::vec3(array.values[i]));
  return colors;
}

// Maps signed values to colours as a normal map does: zero is mid grey.
void remap_signed_colors(std::vector<glm::vec3>& colors) {
  float top = 1e-30F;
  for (const glm::vec3 color : colors)
    top = std::max(top, kernel::max_component(to_kernel(glm::abs(color))));
  for (glm::vec3& color : colors) color = glm::convertSRGBToLinear(0.5F + color * (0.5F / top));
}

}  // namespace

VertexColors color_vertices(const VertexData& data, const std::string& name) {
  if (name == kShaded) {
    const bool has_light = data.contains(kIllumination) || !data.contains(kAo);
    return {name, color_vertices(data, has_light ? kIllumination : kAo).colors, true, true};
  }
  std::vector<std::string> known{kShaded};
  for (const auto& [output, array] : data) {
    const bool sh = output_of(output).is_sh();
    known.push_back(sh ? fmt::format("{}:0 to {}", output, array.shape[0] - 1) : output);
    for (size_t k = 0; k < (sh ? array.shape[0] : 1); ++k) {
      if (name != (sh ? fmt::format("{}:{}", output, k) : output)) continue;
      const bool rgb = !array.shape.empty() && array.shape.back() == 3;
      VertexColors coloring{name, pick_colors(array, rgb ? 3 * k : k, rgb),
                            output_of(output).is_light && !sh, false};
      if (output_of(output).is_directional()) remap_signed_colors(coloring.colors);
      return coloring;
    }
  }
  const Output* asked = find_output(name);
  const bool wants_bounce =
      asked != nullptr && asked->name == kIlluminationBounces && !data.contains(name_of_bounce(0));
  reject("the bake has no {}{}; it can show {}", name,
         wants_bounce ? ", which takes illumination_bounces among --outputs" : "",
         fmt::join(known, ", "));
}

}  // namespace vbake
