#include "bake/cull/cull_outputs.h"

namespace vbake {
namespace {

constexpr uint32_t kMinPictureSide = 1024;

// Greys follow the depths' rank, so that near and far shapes both show.
void paint_depths(const std::vector<float>& nearness, size_t zoom, Picture& picture) {
  std::vector<float> ranked;
  std::ranges::copy_if(nearness, std::back_inserter(ranked), [](float value) { return value > 0; });
  std::ranges::sort(ranked);
  const auto width = static_cast<size_t>(picture.width);
  for (size_t pixel = 0; pixel < picture.bytes.size() / 3; ++pixel) {
    const float value = nearness[pixel / width / zoom * (width / zoom) + pixel % width / zoom];
    if (value <= 0) continue;
    const ptrdiff_t rank = std::ranges::upper_bound(ranked, value) - ranked.begin();
    std::fill_n(&picture.bytes[3 * pixel], 3,
                static_cast<uint8_t>(40 + 200 * rank / std::ssize(ranked)));
  }
}

// A box that reaches behind the eye gets no outline.
void outline_box(const CameraView& view, const raster::Box& box, glm::u8vec3 color,
                 Picture& picture) {
  const glm::dvec2 size(picture.width, picture.height);
  glm::dvec2 low(VB_FAR);
  glm::dvec2 high(-VB_FAR);
  for (size_t corner = 0; corner < 8; ++corner) {
    const auto side = [&](size_t axis) {
      return ((corner >> axis & 1) != 0 ? box.high : box.low)[axis];
    };
    const glm::dvec3 place = view.project({side(0), side(1), side(2)});
    if (view.orthographic == 0 && place.z <= 0) return;
    const glm::dvec2 pixel = glm::dvec2(1 + place.x, 1 - place.y) * size / 2.0;
    low = glm::min(low, pixel);
    high = glm::max(high, pixel);
  }
  const glm::ivec2 first = glm::clamp(glm::floor(low), glm::dvec2(-1), size);
  const glm::ivec2 last = glm::clamp(glm::floor(high), glm::dvec2(-1), size);
  const auto put = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) return;
    std::copy_n(&color.x, 3, &picture.bytes[3 * static_cast<size_t>(y * picture.width + x)]);
  };
  for (int x = first.x; x <= last.x; ++x) {
    for (const int y : {first.y, last.y}) put(x, y);
  }
  for (int y = first.y; y <= last.y; ++y) {
    for (const int x : {first.x, last.x}) put(x, y);
  }
}

}  // namespace

Picture draw_depth_picture(const CullScene& scene, size_t view,
                           const raster::BufferOptions& options) {
  raster::OcclusionBuffer buffer(options);
  const std::vector<raster::Verdict> verdicts = ViewCuller(scene).cull(scene.views[view], buffer);
  std::vector<float> nearness(size_t{options.width} * options.height);
  buffer.read_nearness(nearness);

  const uint32_t zoom = (kMinPictureSide - 1) / std::max(options.width, options.height) + 1;
  Picture picture{static_cast<int>(options.width * zoom), static_cast<int>(options.height * zoom),
                  3, Bytes(3 * nearness.size() * zoom * zoom)};
  paint_depths(nearness, zoom, picture);
  for (const auto& [verdict, color] :
       {std::pair(raster::Verdict::kOccluded, glm::u8vec3(235, 60, 50)),
        std::pair(raster::Verdict::kVisible, glm::u8vec3(20, 215, 150))}) {
    for (size_t part = 0; part < verdicts.size(); ++part) {
      if (verdicts[part] == verdict)
        outline_box(scene.views[view], scene.boxes[part], color, picture);
    }
  }
  return picture;
}

}  // namespace vbake
