#include "bake/settings/export_options.h"

namespace vbake {
namespace {

constexpr std::array<std::string_view, 4> kChannelNames{"r", "g", "b", "a"};

Value uv_value(std::vector<std::string>& outputs) {
  Value value = texts_value(outputs, "A,B");
  value.syntax = Syntax::kList;
  value.parse = [&outputs](Text text) {
    for (const std::string_view name : split_list(text)) outputs.emplace_back(name);
  };
  return value;
}

// An empty name takes an earlier one back.
Value colors_value(std::vector<std::string>& outputs) {
  Value value = texts_value(outputs, "OUTPUT");
  value.parse = [&outputs](Text text) { text.empty() ? outputs.clear() : outputs.push_back(text); };
  return value;
}

}  // namespace

ExportOptions::ExportOptions() { apply_defaults(export_table(*this)); }

Table export_table(ExportOptions& options) {
  return {
      {.name = "for",
       .value = choice_value<Engine>(options.engine, kEngineNames),
       .help = "Suit this importer; alone, it means --occlusion-texture --pack bounce"},
      {.name = "occlusion-texture",
       .value = switch_value(options.occlusion_texture),
       .help = "Show ao through the materials' occlusion texture, with no custom shader"},
      {.name = "pack",
       .value = choice_value<Pack>(options.pack, kPackNames),
       .help = "Directional occlusion in 4 bytes a vertex, or that and the bounced colour in 8"},
      {.name = "color",
       .value = colors_value(options.colors),
       .help = "Put ao or illumination in COLOR_0"},
      {.name = "color-channel",
       .value = choice_value<int>(options.color_channel, kChannelNames),
       .help = "Put it in this channel alone, and keep the others"},
      {.name = "uv",
       .value = uv_value(options.uv),
       .help = "Pack these outputs into spare UV sets"},
      {.name = "first-uv",
       .value = count_value(options.first_uv),
       .help = "The first of those sets (the first that is spare)"},
      {.name = "flip-v",
       .value = switch_value(options.flip_v),
       .help = "Store 1 - v there, for an importer that flips it"},
      {.name = "space",
       .value = choice_value<Space>(options.space, kSpaceNames),
       .by_default = "local",
       .help = "Of vectors and SH ({})"},
      {.name = "axes",
       .value = choice_value<Axes>(options.axes, kAxesNames),
       .help = "Of vectors and SH (gltf, or as --for needs)"},
      {.name = "quantize",
       .value = switch_value(options.quantize),
       .by_default = "false",
       .help = "Store attributes and colours in 16 bits"},
      {.name = "attributes",
       .value = switch_value(options.attributes),
       .help = "Add _AO and the like (on, but for --for, --occlusion-texture and --pack)"},
      {.name = "export-transfer",
       .value = switch_value(options.transfer),
       .by_default = "false",
       .help = "Add _TRANSFER_SH_n"},
      {.name = "posed",
       .value = switch_value(options.posed),
       .by_default = "false",
       .help = "Write the asset in the pose, scene and variant that were baked"},
      {.name = "meshopt",
       .value = switch_value(options.meshopt),
       .by_default = "false",
       .help = "Compress vertices and indices with EXT_meshopt_compression, without loss"},
  };
}

}  // namespace vbake
