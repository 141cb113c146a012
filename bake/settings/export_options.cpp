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

}  // namespace

ExportOptions::ExportOptions() { apply_defaults(export_table(*this)); }

Table export_table(ExportOptions& options) {
  return {
      {.name = "color",
       .value = text_value(options.color, "OUTPUT"),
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
       .by_default = "false",
       .help = "Store 1 - v there, for an importer that flips it"},
      {.name = "space",
       .value = choice_value<Space>(options.space, kSpaceNames),
       .by_default = "local",
       .help = "Of vectors and SH ({})"},
      {.name = "axes",
       .value = choice_value<Axes>(options.axes, kAxesNames),
       .by_default = "gltf",
       .help = "Of vectors and SH ({})"},
      {.name = "quantize",
       .value = switch_value(options.quantize),
       .by_default = "false",
       .help = "Store attributes and colours in 16 bits"},
      {.name = "attributes",
       .value = switch_value(options.attributes),
       .by_default = "true",
       .help = "Add _AO and the like ({})"},
      {.name = "export-transfer",
       .value = switch_value(options.transfer),
       .by_default = "false",
       .help = "Add _TRANSFER_SH_n"},
  };
}

}  // namespace vbake
