// Traverses the occluder BVH front to back, and skips each subtree that is already hidden.
#include "kernels/raster/canvas.h"

#include "kernels/prefetch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "kernels/isa.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/raster/canvas.cpp"
#include <hwy/foreach_target.h>
#include "kernels/raster/boxes-inl.h"
#include "kernels/raster/masked_depths-inl.h"
#include "kernels/raster/pixel_depths-inl.h"
#include "kernels/raster/triangles-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

struct Branch {
  PixelRect rect;
  float nearness;
  float distance;
  uint32_t child;
};

// Pushes the children that are in view, the nearest last, and returns the new top of the stack.
HWY_INLINE Branch* push_children(const Projection& projection, const OccluderNode& node,
                                 Branch* top) {
  RectPacket rects;
  Branch* const first = top;
  uint32_t in_view = project_boxes<Pixels::kCentresInside>(projection, node.boxes, rects);
  for (in_view &= (1U << node.count) - 1; in_view != 0; in_view &= in_view - 1) {
    const auto lane = static_cast<size_t>(std::countr_zero(in_view));
    Branch* place = top++;
    for (; place > first && place[-1].distance < rects.distance[lane]; --place) *place = place[-1];
    *place = {rects.rect(lane), rects.nearness[lane], rects.distance[lane], node.children[lane]};
  }
  return top;
}

HWY_INLINE void prefetch_child(const OccluderTree& tree, uint32_t child) {
  const void* start = (child & kLeafBit) != 0
                          ? static_cast<const void*>(&tree.packets[(child ^ kLeafBit) / kPacket])
                          : &tree.nodes[child];
  kernel::prefetch(start, sizeof(OccluderNode));
}

template <class Depths>
class DepthCanvas final : public Canvas {
 public:
  DepthCanvas(int32_t width, int32_t height) : depths_(width, height) {}

  void clear() override { depths_.clear(); }

  size_t draw(const Projection& projection, const OccluderTree& tree) override {
    Branch stack[(kMaxTreeDepth + 2) * kPacket];
    Branch* top = push_children(projection, tree.nodes[0], stack);
    if (top == stack) return 0;
    const PixelRect whole = stack[0].rect;
    size_t drawn = 0;
    while (top > stack) {
      --top;
      const uint32_t child = top->child;
      if (top > stack) prefetch_child(tree, top[-1].child);
      if (depths_.hides_while_drawing(top->rect, top->nearness)) continue;
      if ((child & kLeafBit) == 0) {
        top = push_children(projection, tree.nodes[child], top);
        continue;
      }
      const uint32_t count = child % kPacket + 1;
      draw_packet(projection, tree.packets[(child ^ kLeafBit) / kPacket],
                  static_cast<int32_t>(count), depths_);
      drawn += count;
    }
    if (drawn > 0) depths_.finish_drawing(whole);
    return drawn;
  }

  void test(const Projection& projection, std::span<const Box> boxes,
            std::span<Verdict> verdicts) const override {
    std::ranges::fill(verdicts, Verdict::kOutside);
    std::array<Box, kPacket> last{};
    std::ranges::copy(boxes.last(boxes.size() % kPacket), last.begin());
    for (size_t first = 0; first < boxes.size(); first += kPacket) {
      const size_t count = std::min<size_t>(kPacket, boxes.size() - first);
      BoxPacket packet;
      RectPacket rects;
      pack_boxes(count < kPacket ? last.data() : &boxes[first], packet);
      uint32_t in_view = project_boxes<Pixels::kTouched>(projection, packet, rects);
      for (in_view &= (1U << count) - 1; in_view != 0; in_view &= in_view - 1) {
        const auto lane = static_cast<size_t>(std::countr_zero(in_view));
        verdicts[first + lane] = depths_.hides(rects.rect(lane), rects.nearness[lane])
                                     ? Verdict::kOccluded
                                     : Verdict::kVisible;
      }
    }
  }

  bool hides(const PixelRect& rect, float nearness) const override {
    return depths_.hides(rect, nearness);
  }
  float nearness_at(int32_t x, int32_t y) const override { return depths_.nearness_at(x, y); }

 private:
  Depths depths_;
};

Canvas* new_canvas(const BufferOptions& options) {
  const auto width = static_cast<int32_t>(options.width);
  const auto height = static_cast<int32_t>(options.height);
  if (options.storage == Storage::kMasks) return new DepthCanvas<MaskedDepths>(width, height);
  return new DepthCanvas<PixelDepths>(width, height);
}

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vbake::raster {

// Dispatches by `options.simd`, not by Highway's choice, so that a farm's nodes all agree.
std::unique_ptr<Canvas> make_canvas(const BufferOptions& options) {
  using Maker = Canvas* (*)(const BufferOptions&);
  const std::array<Maker, 4> by_isa{&HWY_STATIC_DISPATCH(new_canvas), HWY_CHOOSE_SSE4(new_canvas),
                                    HWY_CHOOSE_AVX2(new_canvas), nullptr};
  const kernel::Isa wanted =
      options.simd == Simd::kBest ? kernel::best_isa() : static_cast<kernel::Isa>(options.simd);
  kernel::require_isa(wanted);
  auto isa = static_cast<size_t>(wanted);
  while (by_isa.at(isa) == nullptr) --isa;
  return std::unique_ptr<Canvas>(by_isa[isa](options));
}

}  // namespace vbake::raster

std::string vbake::kernel::highway_version() {
  return std::to_string(HWY_MAJOR) + '.' + std::to_string(HWY_MINOR) + '.' +
         std::to_string(HWY_PATCH);
}
#endif
