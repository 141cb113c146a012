// How a bake is laid out in an exported asset. None of this changes a result or a cache key.
#pragma once

#include <array>

#include "bake/settings/setting.h"

namespace vbake {

enum class Space { kLocal, kWorld };
inline constexpr std::array<std::string_view, 2> kSpaceNames{"local", "world"};

enum class Axes { kGltf, kUnity, kUnreal, kBlender };
inline constexpr std::array<std::string_view, 4> kAxesNames{"gltf", "unity", "unreal", "blender"};

// kBounce has the occlusion too.
enum class Pack { kOcclusion, kBounce };
inline constexpr std::array<std::string_view, 2> kPackNames{"occlusion", "bounce"};

enum class Engine { kUnity, kUnreal, kGodot, kThree, kBlender };
inline constexpr std::array<std::string_view, 5> kEngineNames{"unity", "unreal", "godot", "three",
                                                              "blender"};

// Each member has a row in export_table, with its default. complete_options fills in those of
// the optional switches and of `axes`, which depend on the others.
struct ExportOptions {
  std::optional<Engine> engine;
  std::optional<Pack> pack;
  std::optional<bool> occlusion_texture;
  bool posed{};
  bool meshopt{};
  std::optional<bool> attributes;  // _AO and the like
  bool transfer{};  // one attribute for each coefficient: more than many engines take
  bool quantize{};
  Space space{};
  std::optional<Axes> axes;
  std::vector<std::string> colors;   // outputs for COLOR_0, of which the last one counts
  std::optional<int> color_channel;  // red, green and blue unless given
  std::vector<std::string> uv;       // outputs to pack into UV sets
  std::optional<uint32_t> first_uv;  // the first set that no part uses, unless given
  std::optional<bool> flip_v;

  // Every option starts at its default.
  ExportOptions();
};

// The rows refer to the members of `options`, which must outlive them.
Table export_table(ExportOptions& options);

}  // namespace vbake
