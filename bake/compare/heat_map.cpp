#include "bake/compare/heat_map.h"

#include <fmt/format.h>

#include <numeric>

#include "bake/render/contact_sheet.h"
#include "io/gltf/gltf.h"

namespace vbake {
namespace {

// A part has changed if its mean error is above this share of `top`.
constexpr double kChangedShare = 0.15;

glm::vec3 heat_color(double share) {
  const float scaled = 2 * static_cast<float>(std::clamp(share, 0.0, 1.0));
  const glm::vec3 red(0.8F, 0.03F, 0.02F);
  return scaled < 1 ? glm::mix(glm::vec3(0.04F, 0.06F, 0.14F), red, scaled * scaled)
                    : glm::mix(red, glm::vec3(1, 0.9F, 0.1F), scaled - 1);
}

}  // namespace

Bytes encode_heat_map(const Path& path, const Result& result, std::span<const float> errors,
                      double top) {
  Scene scene = restore_asset(result).asset.scene;
  VertexColors coloring{fmt::format("difference, 0 to {:.3g}", top), {}, false, false};
  for (const float error : errors) coloring.colors.push_back(heat_color(error / top));
  if (extension_of(path) == ".glb") {
    scene.materials.assign(1, {});
    scene.colors.clear();
    for (const glm::vec3 color : coloring.colors) scene.colors.emplace_back(color, 1);
    for (Part& part : scene.parts) std::tie(part.material, part.has_colors) = std::pair(0U, true);
    return encode_glb(scene);
  }
  // Glass is drawn almost clear, so parts that have changed get an opaque material.
  scene.materials.emplace_back();
  for (Part& part : scene.parts) {
    const auto own = errors.subspan(part.vertices.first, part.vertices.count);
    if (std::reduce(own.begin(), own.end(), 0.0) > kChangedShare * top * part.vertices.count)
      part.material = static_cast<uint32_t>(scene.materials.size() - 1);
  }
  // A little shading, or an unchanged asset would be a silhouette.
  for (size_t v = 0; v < errors.size(); ++v)
    coloring.colors[v] *= 0.75F + 0.25F * glm::dot(scene.normals[v], glm::vec3(0.36F, 0.8F, 0.48F));
  const Renderer renderer(prepare_scene(scene, {}), {});
  const Resolution size{640, 400};
  return encode_png(render_sheet(renderer, {coloring}, standard_views(renderer, size), size, {}));
}

}  // namespace vbake
