// `vbake render` as one call.
#pragma once

#include "bake/settings/settings.h"

namespace vbake {

struct RenderRequest {
  Path result;
  Path output;
  std::vector<std::string> show;     // the names that color_vertices takes
  bool with_albedo = false;          // multiplies each light output by the albedo
  std::vector<std::string> cameras;  // chosen from `views`, the asset's or the standard ones
  std::optional<Path> views;         // a file of cameras that replace the asset's
  std::optional<Camera> camera;
  bool sheet = false;              // a contact sheet: by default, all outputs and cameras
  std::optional<Resolution> size;  // the size of one panel
  std::optional<double> exposure;
  bool edges = false;  // draws the mesh's edges
};

// Throws BadInput.
void render_file(const RenderRequest& request);

}  // namespace vbake
