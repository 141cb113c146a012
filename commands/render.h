// `vbake render` as one call.
#pragma once

#include "bake/settings/settings.h"

namespace vbake {

struct RenderRequest {
  Path result;
  Path output;
  std::vector<std::string> show;     // as color_vertices takes them
  bool with_albedo = false;          // for all that is light
  std::vector<std::string> cameras;  // of the list, the asset's or the standard ones
  std::optional<Path> views;         // a list of cameras
  std::optional<Camera> camera;
  bool sheet = false;              // then all outputs and all cameras are the default
  std::optional<Resolution> size;  // of one panel
  std::optional<double> exposure;
};

// Throws BadInput.
void render_file(const RenderRequest& request);

}  // namespace vbake
