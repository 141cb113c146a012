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

Heat measure_change(const Comparison& comparison, const Result& after, const std::string& output) {
  const Difference& whole = *std::ranges::find(comparison.outputs, output, &Difference::output);
  std::map<std::string, Range> vertices;
  for (const PartRecord& part : after.parts) vertices[part.path] = part.vertices;
  Heat heat{std::vector<float>(after.positions.size()), 0, true};
  const bool is_only_whole = whole.fails() && whole.test == "bias" &&
                             std::ranges::none_of(comparison.parts, [&](const Difference& part) {
                               return part.output == output && part.fails();
                             });
  std::vector<double> changes;  // of the parts that fail
  for (const Difference& part : comparison.parts) {
    if (part.output != output || !part.local) continue;
    const Range own = vertices.at(part.part.value());
    std::ranges::copy(part.heat, heat.values.begin() + own.first);
    if (part.local->score() > 1) {
      changes.push_back(std::abs(part.local->change));
    } else if (part.fails() || is_only_whole) {
      const double even = !part.fails()         ? whole.bias
                          : part.test == "bias" ? part.bias
                                                : part.errors.value().rmse;
      changes.push_back(std::abs(even));
      for (float& value : std::span(heat.values).subspan(own.first, own.count))
        value = std::max(value, static_cast<float>(changes.back()));
    }
  }
  if (changes.empty()) {
    const Errors& errors = whole.errors.value();
    return {comparison.vertex_errors.at(output).values, std::max(2 * errors.p99, errors.max / 2),
            false};
  }
  // The usual change must stand out, even beside a far larger one.
  std::ranges::sort(changes);
  heat.top = std::max(changes[changes.size() / 2], changes.back() / 4);
  return heat;
}

}  // namespace

Heat measure_heat(const Comparison& comparison, const Baseline& after, const std::string& output) {
  Heat heat = measure_change(comparison, after.result.value(), output);
  const double level = after.summary.outputs.at(output).level;
  if (!(heat.top > 0)) heat.top = level > 0 ? level / 2 : 1;
  const VertexArray& array = after.result.value().data.at(output);
  for (size_t i = 0; i < array.values.size(); ++i) {
    if (!std::isfinite(array.values[i]))
      heat.values[i / array.width()] = static_cast<float>(heat.top);
  }
  return heat;
}

Bytes encode_heat_map(const Path& path, const Result& result, const Heat& heat) {
  const std::span<const float> errors = heat.values;
  const double top = heat.top;
  Scene scene = restore_asset(result).asset.scene;
  VertexColors coloring{
      fmt::format("{}, 0 to {:.3g}",
                  heat.is_beyond_noise ? "change beyond noise" : "difference with noise", top),
      {},
      false,
      false};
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
