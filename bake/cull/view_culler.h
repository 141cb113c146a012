#pragma once

#include "bake/cull/cull_scene.h"

namespace vbake {

raster::BufferOptions buffer_options(const Settings& settings, kernel::Isa isa);

// Draws a scene's occluders and tests its parts, one level of detail at a time.
class ViewCuller {
 public:
  explicit ViewCuller(const CullScene& scene);

  // Returns a verdict for each part. `buffer` is left holding the finest level of detail.
  std::vector<raster::Verdict> cull(const CameraView& view, raster::OcclusionBuffer& buffer) const;

 private:
  const CullScene& scene_;
  std::vector<raster::Occluders> occluders_;
};

}  // namespace vbake
