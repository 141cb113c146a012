#include "bake/result/attributes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>

#include "bake/parallel.h"
#include "bake/result/engines.h"
#include "bake/result/local_space.h"
#include "bake/result/packed_light.h"
#include "bake/settings/outputs.h"
#include "io/notes.h"
#include "kernels/transport/portable.h"

namespace vbake {
namespace {

// Transforms an output's directions or SH into the space and the axes that `options` asks for.
VertexArray transform_output(const Scene& scene, const VertexArray& world, bool sh,
                             const ExportOptions& options) {
  VertexArray transformed = world;
  const size_t width = world.width();
  const size_t coefficients = sh ? world.shape[0] : 1;
  const bool local = options.space == Space::kLocal;
  const glm::dmat3 axes = to_gltf_axes(options.axes.value());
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

class AttributeLayout {
 public:
  AttributeLayout(const Asset& asset, const VertexData& data, const ExportOptions& options,
                  std::vector<std::string>& notes)
      : asset_(asset),
        scene_(asset.scene),
        data_(data),
        options_(options),
        importer_(importer_of(options.engine)),
        notes_(notes),
        next_set_(options.first_uv.value_or(std::max(count_uv_sets(scene_), 1U))) {}

  AttributeSet lay_out() {
    description_ = {{"space", kSpaceNames.at(static_cast<size_t>(options_.space))},
                    {"axes", kAxesNames.at(static_cast<size_t>(options_.axes.value()))}};
    for (const auto& [name, array] : data_) {
      if (output_of(name).is_sh() && output_of(name).needs.all_bands)
        description_["bands"] = std::lround(std::sqrt(array.shape[0]));
    }
    if (!options_.colors.empty()) add_color(options_.colors.back());
    const size_t first_set = next_set_;
    if (options_.occlusion_texture == true) add_occlusion_texture();
    if (options_.pack) add_packs();
    if (!options_.uv.empty()) add_uv_outputs();
    if (next_set_ > std::max(first_set, importer_.uv_sets))
      notes_.push_back(fmt::format("engines read only the first {} UV sets", importer_.uv_sets));
    for (const auto& [name, array] : data_) {
      if (name == kTransferSh ? options_.transfer : options_.attributes.value())
        add_attributes(name);
    }
    return {std::move(attributes_), description_.dump(), !options_.uv.empty(), occlusion_set_};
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

  void add_color(const std::string& name) {
    note_replaced_colors(name);
    if (options_.engine) notes_.push_back("COLOR_0 holds " + name);
    const VertexArray& array = data_.at(name);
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
      notes_.push_back(fmt::format("{} is cut off at 1 in COLOR_0, at {} vertices", name, clipped));
    description_["color"] = {
        {"output", name},
        {"channels",
         options_.color_channel ? std::string(1, "rgba"[*options_.color_channel]) : "rgb"}};
    attributes_.push_back({"COLOR_0",
                           4,
                           {&colors[0].x, &colors[0].x + 4 * colors.size()},
                           options_.quantize ? Encoding::kUnsigned16 : Encoding::kFloat});
  }

  void note_replaced_colors(const std::string& name) {
    std::vector<std::string> painted;
    std::vector<std::string> see_through;
    const std::optional<int> channel = options_.color_channel;
    const auto is_painted = [&](glm::vec4 color) {
      return channel ? color[*channel] != 1 : glm::vec3(color) != glm::vec3(1);
    };
    for (const Part& part : scene_.parts) {
      if (part.has_colors &&
          std::ranges::any_of(
              std::span(scene_.colors).subspan(part.vertices.first, part.vertices.count),
              is_painted))
        painted.push_back(part.path);
      if (channel == 3 && scene_.materials[part.material].alpha_mode != AlphaMode::kOpaque)
        see_through.push_back(part.path);
    }
    add_note(notes_, name + " replaces the vertex colours of these parts", painted);
    add_note(notes_,
             name + " in the colours' alpha fades or cuts holes in these blended or cut-out parts",
             see_through);
    std::vector<std::string> dropped = options_.colors;
    std::erase(dropped, name);
    add_note(notes_, fmt::format("COLOR_0 holds only the last --color, {}, and not", name),
             dropped);
  }

  std::string describe_set(size_t set) const {
    if (set >= importer_.set_names.size()) return std::to_string(set);
    return fmt::format("{} ({} in {})", set, importer_.set_names[set], importer_.title);
  }

  void advise(std::string_view advice) {
    if (!advice.empty()) notes_.push_back(fmt::format("in {}, {}", importer_.title, advice));
  }

  void add_uv_set(size_t set, std::vector<float> uvs, bool are_fractions) {
    for (size_t i = 1; i < uvs.size() && options_.flip_v.value(); i += 2) uvs[i] = 1 - uvs[i];
    attributes_.push_back(
        {name_of_uv_set(set), 2, std::move(uvs),
         are_fractions && !importer_.needs_float_uvs ? Encoding::kUnsigned16 : Encoding::kFloat});
  }

  // Where the importer's textures cannot reach a spare set, one is taken that only the replaced
  // occlusion textures have used.
  size_t take_occlusion_set(const MaterialSurvey& materials) {
    if (next_set_ < importer_.texture_sets) return next_set_++;
    for (const size_t set : materials.occlusion_sets) {
      if (set > 0 && set < importer_.texture_sets && !materials.other_sets.contains(set) &&
          !options_.first_uv)
        return set;
    }
    notes_.push_back(fmt::format("{} can show a texture only with the first {} UV sets",
                                 options_.engine ? importer_.title : "some engines",
                                 importer_.texture_sets));
    return next_set_++;
  }

  void add_occlusion_texture() {
    const MaterialSurvey materials = survey_materials(asset_);
    const size_t set = *(occlusion_set_ = take_occlusion_set(materials));
    description_["occlusion_texture"] = {{"set", set}};
    notes_.push_back(
        fmt::format("UV set {} holds ao, for the materials' occlusion texture", describe_set(set)));
    add_note(notes_, "that replaces the occlusion texture of these materials",
             materials.with_occlusion);
    add_note(notes_, "unlit materials show no occlusion texture", materials.unlit);
    advise(importer_.texture_advice);
    // The packed occlusion's u is within half a texel of the ramp's, so one set serves both.
    if (options_.pack) return;
    std::vector<float> uvs;
    for (const float ao : data_.at(kAo).values) uvs.insert(uvs.end(), {ramp_coordinate(ao), 0.5F});
    add_uv_set(set, std::move(uvs), true);
  }

  void add_packs() {
    const auto add_pack = [&](const char* name, size_t set, std::vector<float> uvs) {
      add_uv_set(set, std::move(uvs), true);
      description_["pack"].update({{name, set}, {"flip_v", options_.flip_v.value()}});
      notes_.push_back(fmt::format("UV set {} holds the packed {}", describe_set(set), name));
    };
    add_pack("occlusion", occlusion_set_ ? *occlusion_set_ : next_set_++,
             pack_occlusion(output(kOcclusionSh)));
    if (options_.pack == Pack::kBounce)
      add_pack("bounce", next_set_++, pack_bounce(data_.at(kOcclusionSh), data_.at(kTransferSh)));
    advise(importer_.pack_advice);
    if (data_.contains(kIlluminationLights) && !exports_light())
      notes_.push_back(
          fmt::format("the packs hold no light from the sun, lamps or emitters; add --uv {0} or "
                      "--color {0} for that",
                      kIlluminationLights));
  }

  bool exports_light() const {
    const auto is_light = [](const std::string& name) { return name.starts_with(kIllumination); };
    return options_.attributes.value() || std::ranges::any_of(options_.colors, is_light) ||
           std::ranges::any_of(options_.uv, is_light);
  }

  void add_uv_outputs() {
    const size_t vertices = scene_.positions.size();
    std::vector<std::vector<float>> sets;
    size_t slot = 0;
    for (const std::string& name : options_.uv) {
      const VertexArray array = output(name);
      for (size_t i = 0; i < array.width(); ++i, ++slot) {
        if (slot % 2 == 0) sets.emplace_back(2 * vertices);
        for (size_t v = 0; v < vertices; ++v)
          sets.back()[2 * v + slot % 2] = array.values[v * array.width() + i];
      }
    }
    // A v that holds nothing is stored as 0, flipped or not.
    for (size_t v = 0; v < vertices && slot % 2 == 1 && options_.flip_v.value(); ++v)
      sets.back()[2 * v + 1] = 1;
    const size_t first_set = next_set_;
    for (std::vector<float>& uvs : sets) add_uv_set(next_set_++, std::move(uvs), false);
    description_["uv"] = {
        {"first_set", first_set}, {"outputs", options_.uv}, {"flip_v", options_.flip_v.value()}};
    notes_.push_back(fmt::format("UV sets {} to {} hold {}", describe_set(first_set),
                                 describe_set(next_set_ - 1), fmt::join(options_.uv, ", ")));
  }

  const Asset& asset_;
  const Scene& scene_;
  const VertexData& data_;
  const ExportOptions& options_;
  const Importer& importer_;
  std::vector<std::string>& notes_;
  size_t next_set_;  // the first UV set that is still spare
  std::optional<size_t> occlusion_set_;
  std::vector<VertexAttribute> attributes_;
  nlohmann::json description_;
};

}  // namespace

uint32_t count_uv_sets(const Scene& scene) {
  return std::ranges::max(scene.parts, {}, &Part::uv_sets).uv_sets;
}

AttributeSet lay_out_attributes(const Asset& asset, const VertexData& data,
                                const ExportOptions& options, std::vector<std::string>& notes) {
  return AttributeLayout(asset, data, options, notes).lay_out();
}

}  // namespace vbake
