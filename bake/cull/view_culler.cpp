#include "bake/cull/view_culler.h"

#include "kernels/timeline.h"

namespace vbake {

raster::BufferOptions buffer_options(const Settings& settings, kernel::Isa isa) {
  const Resolution size = settings.depth_buffer_size();
  return {size.width, size.height,
          settings.display ? raster::Storage::kMasks : raster::Storage::kPixels,
          static_cast<raster::Simd>(std::min(isa, kernel::Isa::kAvx2))};
}

ViewCuller::ViewCuller(const CullScene& scene) : scene_(scene) {
  const Timed timed(SpanKind::kCompute, "sort occluders");
  for (const uint32_t level : scene.levels) occluders_.push_back(scene.build_occluders(level));
}

std::vector<raster::Verdict> ViewCuller::cull(const CameraView& view,
                                              raster::OcclusionBuffer& buffer) const {
  std::vector<raster::Verdict> verdicts(scene_.boxes.size(), raster::Verdict::kOccluded);
  std::vector<raster::Verdict> in_level(verdicts.size());
  for (size_t level = occluders_.size(); level-- > 0;) {
    buffer.clear(view.matrix(), raster::DepthRange::kOneToZero);
    buffer.draw(occluders_[level]);
    buffer.test(scene_.boxes, in_level);
    for (size_t part = 0; part < verdicts.size(); ++part) {
      const bool belongs = (scene_.surfaces[part].levels & scene_.levels[level]) != 0;
      if (belongs && verdicts[part] != raster::Verdict::kVisible) verdicts[part] = in_level[part];
    }
  }
  return verdicts;
}

}  // namespace vbake
