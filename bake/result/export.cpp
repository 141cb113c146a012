#include "bake/result/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>

#include "bake/parallel.h"
#include "bake/result/local_space.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"
#include "io/ply.h"
#include "kernels/transport/portable.h"

namespace vbake {
namespace {

constexpr size_t kEngineUvSets = 8;

// The change of axes that the engine's glTF importer applies to positions. Each matrix is its own
// inverse.
glm::dmat3 axes_matrix(Axes axes) {
  if (axes == Axes::kUnity) return {-1, 0, 0, 0, 1, 0, 0, 0, 1};
  return axes == Axes::kUnreal ? glm::dmat3(1, 0, 0, 0, 0, 1, 0, 1, 0) : glm::dmat3(1);
}

// Transforms an output's directions or SH into the space and the axes that `options` asks for.
VertexArray transform_output(const Scene& scene, const VertexArray& world, bool sh,
                             const ExportOptions& options) {
  VertexArray transformed = world;
  const size_t width = world.width();
  const size_t coefficients = sh ? world.shape[0] : 1;
  const bool local = options.space == Space::kLocal;
  const glm::dmat3 axes = axes_matrix(options.axes);
  parallel_for(scene.parts.size(), [&](size_t p) {
    const Part& part = scene.parts[p];
    LocalSpace space(local ? glm::dmat3(part.world) * axes : axes, coefficients);
    for (size_t v = 0; v < part.vertices.count; ++v) {
      if (local && !part.skinning.empty() && (v == 0 || part.skinning[v] != part.skinning[v - 1]))
        space = LocalSpace(glm::dmat3(part.skinning[v]) * axes, coefficients);
      const auto from = std::span(world.values).subspan((part.vertices.first + v) * width, width);
      const auto to =
          std::span(transformed.values).subspan((part.vertices.first + v) * width, width);
      if (sh) {
        space.rotate_sh(from, width / coefficients, to);
      } else {
        const glm::vec3 normal = space.normal(glm::make_vec3(from.data()));
        std::copy_n(&normal.x, 3, to.begin());
      }
    }
  });
  return transformed;
}

// Copies `width` floats of each vertex, starting at `first` and padded with zeros.
std::vector<float> slice_output(const VertexArray& array, size_t first, size_t width) {
  const size_t whole = array.width();
  std::vector<float> values(array.values.size() / whole * width);
  for (size_t v = 0; v < values.size() / width; ++v)
    std::copy_n(&array.values[v * whole + first], std::min(width, whole - first),
                &values[v * width]);
  return values;
}

uint32_t count_uv_sets(const Scene& scene) {
  return std::ranges::max(scene.parts, {}, &Part::uv_sets).uv_sets;
}

class AttributePacker {
 public:
  AttributePacker(const Scene& scene, const VertexData& data, const ExportOptions& options,
                  std::vector<std::string>& notes)
      : scene_(scene), data_(data), options_(options), notes_(notes) {}

  AttributeSet pack() {
    description_ = {{"space", kSpaceNames.at(static_cast<size_t>(options_.space))},
                    {"axes", kAxesNames.at(static_cast<size_t>(options_.axes))}};
    for (const auto& [name, array] : data_) {
      if (output_of(name).is_sh() && output_of(name).needs.all_bands)
        description_["bands"] = std::lround(std::sqrt(array.shape[0]));
    }
    if (!options_.color.empty()) add_color();
    if (!options_.uv.empty()) add_uv_sets();
    for (const auto& [name, array] : data_) {
      if (name == kTransferSh ? options_.transfer : options_.attributes) add_attributes(name);
    }
    return {std::move(attributes_), description_.dump()};
  }

 private:
  VertexArray output(const std::string& name) const {
    return output_of(name).is_directional()
               ? transform_output(scene_, data_.at(name), output_of(name).is_sh(), options_)
               : data_.at(name);
  }

  void add_attributes(const std::string& name) {
    VertexArray array = output(name);
    std::string attribute = fmt::format("_{}", name);
    for (char& letter : attribute) letter = static_cast<char>(std::toupper(letter));
    Encoding encoding = Encoding::kFloat;
    if (options_.quantize) {
      encoding = output_of(name).is_directional() ? Encoding::kSigned16 : Encoding::kUnsigned16;
      float scale = 1;
      for (const float value : array.values) scale = std::max(scale, std::abs(value));
      if (!output_of(name).is_light) scale = 1;
      for (float& value : array.values) value /= scale;
      if (scale > 1) description_["scales"][attribute] = scale;
    }
    if (!output_of(name).is_sh())
      return attributes_.push_back({attribute, array.width(), std::move(array.values), encoding});
    const size_t width = array.shape.size() == 1 ? 4 : 3;
    for (size_t first = 0; first < array.width(); first += width) {
      attributes_.push_back({fmt::format("{}_{}", attribute, first / width), width,
                             slice_output(array, first, width), encoding});
    }
  }

  void add_color() {
    const VertexArray& array = data_.at(options_.color);
    std::vector<glm::vec4> colors = scene_.colors;
    colors.resize(scene_.positions.size(), glm::vec4(1));
    size_t clipped = 0;
    for (size_t v = 0; v < colors.size(); ++v) {
      const glm::vec3 rgb =
          array.width() == 1 ? glm::vec3(array.values[v]) : glm::make_vec3(&array.values[3 * v]);
      glm::vec4 color(rgb, colors[v].a);
      if (options_.color_channel) {
        color = colors[v];
        color[*options_.color_channel] = kernel::luminance({rgb.r, rgb.g, rgb.b});
      }
      if (glm::any(glm::greaterThan(color, glm::vec4(1.01F)))) ++clipped;
      colors[v] = glm::clamp(color, 0.0F, 1.0F);
    }
    if (clipped > 0)
      notes_.push_back(
          fmt::format("{} is cut off at 1 in COLOR_0, at {} vertices", options_.color, clipped));
    description_["color"] = {
        {"output", options_.color},
        {"channels",
         options_.color_channel ? std::string(1, "rgba"[*options_.color_channel]) : "rgb"}};
    attributes_.push_back({"COLOR_0",
                           4,
                           {&colors[0].x, &colors[0].x + 4 * colors.size()},
                           options_.quantize ? Encoding::kUnsigned16 : Encoding::kFloat});
  }

  void add_uv_sets() {
    const size_t first_set = options_.first_uv.value_or(std::max(count_uv_sets(scene_), 1U));
    const size_t first_attribute = attributes_.size();
    const size_t vertices = scene_.positions.size();
    size_t slot = 0;
    for (const std::string& name : options_.uv) {
      const VertexArray array = output(name);
      for (size_t i = 0; i < array.width(); ++i, ++slot) {
        if (slot % 2 == 0)
          attributes_.push_back({fmt::format("TEXCOORD_{}", first_set + slot / 2), 2,
                                 std::vector<float>(2 * vertices)});
        for (size_t v = 0; v < vertices; ++v) {
          const float value = array.values[v * array.width() + i];
          attributes_.back().values[2 * v + slot % 2] =
              options_.flip_v && slot % 2 == 1 ? 1 - value : value;
        }
      }
    }
    const size_t end = first_set + attributes_.size() - first_attribute;
    description_["uv"] = {
        {"first_set", first_set}, {"outputs", options_.uv}, {"flip_v", options_.flip_v}};
    notes_.push_back(
        fmt::format("UV sets {} to {} hold {}{}", first_set, end - 1, fmt::join(options_.uv, ", "),
                    end > kEngineUvSets ? "; engines read only the first 8 sets" : ""));
  }

  const Scene& scene_;
  const VertexData& data_;
  const ExportOptions& options_;
  std::vector<std::string>& notes_;
  std::vector<VertexAttribute> attributes_;
  nlohmann::json description_;
};

// A PLY has no node transforms, UV sets or quantised values. Most viewers show only its colours.
ExportOptions options_for_ply(ExportOptions options, const VertexData& data) {
  options.space = Space::kWorld;
  options.uv.clear();
  options.quantize = false;
  for (const char* output : {kIllumination, kAo}) {
    if (options.color.empty() && data.contains(output)) options.color = output;
  }
  return options;
}

}  // namespace

bool is_export_file(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".glb" || extension == ".gltf" || extension == ".ply";
}

void require_bake_format(const Path& path) {
  if (extension_of(path) != ".h5" && extension_of(path) != ".png" && !is_export_file(path))
    reject("{}: an output's name must end in .h5, .glb, .gltf, .ply or .png", path.string());
}

void validate(const ExportOptions& options, const std::set<std::string>& outputs,
              const Scene& scene) {
  const auto require_output = [&](const char* flag, const std::string& name) {
    if (!outputs.contains(name))
      reject("{} needs {}, and the bake has only {}", flag, name, fmt::join(outputs, ", "));
  };
  if (options.transfer) require_output("--export-transfer", kTransferSh);
  for (const std::string& name : options.uv) require_output("--uv", name);
  if (!options.color.empty()) require_output("--color", options.color);
  if (!options.color.empty() && output_of(options.color).is_directional())
    reject("--color takes ao or an illumination, not {}", options.color);
  if (options.color_channel && options.color.empty()) reject("--color-channel needs --color");
  if ((options.first_uv || options.flip_v) && options.uv.empty())
    reject("--first-uv and --flip-v need --uv");
  if (options.first_uv && (*options.first_uv < count_uv_sets(scene) || *options.first_uv > 64))
    reject("--first-uv must be from {}, the first set that the asset does not use, to 64",
           count_uv_sets(scene));
  const bool has_attributes = options.attributes && outputs != std::set<std::string>{kTransferSh};
  if (!has_attributes && !options.transfer && options.color.empty() && options.uv.empty())
    reject("nothing would be exported: see --color, --uv and --export-transfer");
}

Bytes encode_export(const Path& path, const Asset& asset, const VertexData& data,
                    const ExportOptions& options, std::vector<std::string>& notes) {
  if (extension_of(path) == ".ply")
    return encode_ply(
        asset.scene,
        AttributePacker(asset.scene, data, options_for_ply(options, data), notes).pack());
  Bytes glb = add_attributes(asset, AttributePacker(asset.scene, data, options, notes).pack());
  return extension_of(path) == ".gltf" ? glb_to_text(glb) : std::move(glb);
}

}  // namespace vbake
