// One frame of culling: a wall, and two crates.
#include <vbake/occlusion.h>

#include <cstdio>
#include <vector>

namespace raster = vbake::raster;

int main() {
  // Once.
  const std::vector<float> wall{-2, -2, -5, 2, -2, -5, 2, 2, -5, -2, 2, -5};
  const raster::Occluders occluders(wall, std::vector<uint32_t>{0, 1, 2, 0, 2, 3});
  const std::vector<raster::Box> crates{{{-1, -1, -11}, {1, 1, -9}}, {{6, -1, -11}, {8, 1, -9}}};
  std::vector<raster::Verdict> verdicts(crates.size());
  raster::OcclusionBuffer buffer;

  // Each frame. This camera looks along -Z, with reversed depth and no far plane.
  const raster::Matrix world_to_clip{0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1, 0};
  buffer.clear(world_to_clip, raster::DepthRange::kOneToZero);
  buffer.draw(occluders);
  buffer.test(crates, verdicts);

  const auto word = [](raster::Verdict verdict) {
    return verdict == raster::Verdict::kVisible ? "visible" : "hidden";
  };
  std::printf("behind the wall: %s; beside it: %s\n", word(verdicts[0]), word(verdicts[1]));
}
