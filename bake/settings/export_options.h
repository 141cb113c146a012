// How a bake is laid out in an exported asset. None of this changes a result or a cache key.
#pragma once

#include <array>

#include "bake/settings/setting.h"

namespace vbake {

enum class Space { kLocal, kWorld };
inline constexpr std::array<std::string_view, 2> kSpaceNames{"local", "world"};

enum class Axes { kGltf, kUnity, kUnreal };
inline constexpr std::array<std::string_view, 3> kAxesNames{"gltf", "unity", "unreal"};

// Each member has a row in export_table, with its default.
struct ExportOptions {
  bool attributes{};  // _AO and the like
  bool transfer{};    // one attribute for each coefficient: more than many engines take
  bool quantize{};
  Space space{};
  Axes axes{};
  std::string color;                 // the output for COLOR_0, if any
  std::optional<int> color_channel;  // red, green and blue unless given
  std::vector<std::string> uv;       // outputs to pack into UV sets
  std::optional<uint32_t> first_uv;  // the first set that no part uses, unless given
  bool flip_v{};

  // Every option starts at its default.
  ExportOptions();
};

// The rows refer to the members of `options`, which must outlive them.
Table export_table(ExportOptions& options);

}  // namespace vbake
