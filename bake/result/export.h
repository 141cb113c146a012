// A bake as vertex attributes, in the form that an engine wants.
#pragma once

#include "bake/settings/settings.h"
#include "bake/vertex_data.h"

namespace vbake {

enum class Space { kLocal, kWorld };
inline constexpr std::array<std::string_view, 2> kSpaceNames{"local", "world"};

enum class Axes { kGltf, kUnity, kUnreal };
inline constexpr std::array<std::string_view, 3> kAxesNames{"gltf", "unity", "unreal"};

struct ExportOptions {
  bool attributes = true;  // _AO and the like
  bool transfer = false;   // one attribute for each coefficient: more than many engines take
  bool quantize = false;
  Space space = Space::kLocal;
  Axes axes = Axes::kGltf;

  std::string color;                 // the output for COLOR_0, if any
  std::optional<int> color_channel;  // red, green and blue unless given

  std::vector<std::string> uv;       // outputs to pack into UV sets
  std::optional<uint32_t> first_uv;  // the first that no part uses, unless given
  bool flip_v = false;
};

bool is_export_file(const Path& path);

// Throws BadInput unless it is that, a result or a picture.
void require_bake_format(const Path& path);

// Throws BadInput unless the options can be met with these outputs and this asset.
void validate(const ExportOptions& options, const std::set<std::string>& outputs,
              const Scene& scene);

// A .glb, .gltf or .ply, by the path's extension. `notes` gets what the user should know of it.
Bytes encode_export(const Path& path, const Asset& asset, const VertexData& data,
                    const ExportOptions& options, std::vector<std::string>& notes);

}  // namespace vbake
