// Contact sheets: pictures made of several rendered panels.
#pragma once

#include "bake/render/renderer.h"

namespace vbake {

struct NamedCameraView {
  std::string name;
  CameraView view;
};

// The views corner, far-corner, front, back, left, right, top and bottom, for an asset that faces
// +Z.
std::vector<NamedCameraView> standard_views(const Renderer& renderer, Resolution size);

// Renders a panel of `size` for each colouring in each view, with labels if there are several.
// Without `exposure`, each colouring is exposed automatically. Throws BadInput if the sheet would
// be too large.
Picture render_sheet(const Renderer& renderer, const std::vector<VertexColors>& colorings,
                     const std::vector<NamedCameraView>& views, Resolution size,
                     std::optional<float> exposure);

// The shaded asset beside its light alone. The bake must have illumination or ao.
Picture render_preview(KernelScene scene, const VertexData& data, const Settings& settings);

}  // namespace vbake
