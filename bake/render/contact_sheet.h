// Pictures of several panels.
#pragma once

#include "bake/render/renderer.h"

namespace vbake {

struct NamedCameraView {
  std::string name;
  CameraView view;
};

// Corner, front, back, left, right, top and bottom, for an asset that faces +Z, and far-corner.
std::vector<NamedCameraView> standard_views(const Renderer& renderer, Resolution size);

// A panel of `size` for each paint in each view, with labels if there are several. Without an
// exposure, each paint gets one that suits it. Throws BadInput if it would be too large.
Picture render_sheet(const Renderer& renderer, const std::vector<VertexColors>& colorings,
                     const std::vector<NamedCameraView>& views, Resolution size,
                     std::optional<float> exposure);

// The shaded asset beside its light alone. The bake must have illumination or ao.
Picture render_preview(KernelScene scene, const VertexData& data, const Settings& settings);

}  // namespace vbake
