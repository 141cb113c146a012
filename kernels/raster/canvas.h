// The depth buffer behind OcclusionBuffer. There is one kind for each storage and instruction set.
#pragma once

#include <memory>
#include <span>

#include "kernels/raster/projection.h"

namespace vbake::raster {

// A half-open rectangle of pixels: `right` and `bottom` are one past the last column and row.
struct PixelRect {
  int32_t left;
  int32_t top;
  int32_t right;
  int32_t bottom;
};

class Canvas {
 public:
  virtual ~Canvas() = default;

  virtual void clear() = 0;
  virtual size_t draw(const Projection& projection, const OccluderTree& tree) = 0;
  virtual void test(const Projection& projection, std::span<const Box> boxes,
                    std::span<Verdict> verdicts) const = 0;
  // Whether every pixel of `rect`, which must be on the screen, is nearer than `nearness`.
  virtual bool hides(const PixelRect& rect, float nearness) const = 0;
  virtual float nearness_at(int32_t x, int32_t y) const = 0;
};

std::unique_ptr<Canvas> make_canvas(const BufferOptions& options);

}  // namespace vbake::raster
