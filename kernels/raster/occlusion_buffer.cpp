#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <stdexcept>

#include "kernels/raster/canvas.h"

namespace vbake::raster {
namespace {

void require_verdicts(size_t items, size_t verdicts) {
  if (items != verdicts) throw std::invalid_argument("there must be one verdict for each item");
}

// Converts NDC depth to nearness. The map is linear unless the near plane is oblique.
struct DepthScale {
  double factor = 0;
  double offset = 0;

  DepthScale(const glm::dmat4& to_clip, DepthRange range) {
    const glm::dvec4 z = glm::transpose(to_clip)[2];
    const glm::dvec4 w = glm::transpose(to_clip)[3];
    if (const double squared = glm::dot(glm::dvec3(w), glm::dvec3(w)); squared > 0) {
      const double at_infinity = glm::dot(glm::dvec3(z), glm::dvec3(w)) / squared;
      factor = 1 / (z.w - at_infinity * w.w);
      offset = -at_infinity * factor;
    } else if (range == DepthRange::kOneToZero) {
      factor = 1;
    } else {
      offset = range == DepthRange::kZeroToOne ? 1 : 0.5;
      factor = -offset;
    }
  }

  // The result is biased towards the eye by more than the rounding error of a float depth.
  float nearness(double depth) const {
    const double exact = factor * depth + offset;
    return static_cast<float>(exact + 1e-5 * std::abs(exact) + 4e-7 * std::abs(factor * depth));
  }
};

}  // namespace

struct OcclusionBuffer::State {
  glm::vec2 size;
  std::unique_ptr<Canvas> canvas;
  glm::dmat4 to_clip{1};
  DepthRange range = DepthRange::kMinusOneToOne;
  Projection projection{};
};

OcclusionBuffer::OcclusionBuffer(const BufferOptions& options) {
  if (std::min(options.width, options.height) < 1 ||
      std::max(options.width, options.height) > kMaxResolution)
    throw std::invalid_argument("each side of an occlusion buffer must be from 1 to 8192");

  state_ = std::make_unique<State>(State{{options.width, options.height}, make_canvas(options)});
  clear(kIdentity);
}

OcclusionBuffer::OcclusionBuffer(OcclusionBuffer&&) noexcept = default;
OcclusionBuffer& OcclusionBuffer::operator=(OcclusionBuffer&&) noexcept = default;
OcclusionBuffer::~OcclusionBuffer() = default;

void OcclusionBuffer::clear(const Matrix& world_to_clip, DepthRange range) {
  const glm::dmat4 to_clip = glm::make_mat4(world_to_clip.data());
  if (!std::isnormal(glm::determinant(to_clip)))
    throw std::invalid_argument("a view's matrix must be finite and not singular");
  state_->to_clip = to_clip;
  state_->range = range;
  state_->projection = Projection(to_clip, range, state_->size);
  state_->canvas->clear();
}

size_t OcclusionBuffer::draw(const Occluders& occluders, const Matrix& object_to_world,
                             Winding winding) {
  Projection projection(state_->to_clip * glm::make_mat4(object_to_world.data()), state_->range,
                        state_->size);
  if (winding != Winding::kEither) projection.facing = winding == Winding::kClockwise ? 1 : -1;
  return state_->canvas->draw(projection, *occluders.tree_);
}

void OcclusionBuffer::test(std::span<const Box> boxes, std::span<Verdict> verdicts) const {
  require_verdicts(boxes.size(), verdicts.size());
  state_->canvas->test(state_->projection, boxes, verdicts);
}

void OcclusionBuffer::test(std::span<const Point> points, std::span<Verdict> verdicts) const {
  require_verdicts(points.size(), verdicts.size());
  std::array<Box, 64> boxes;
  for (size_t first = 0; first < points.size(); first += boxes.size()) {
    const size_t count = std::min(boxes.size(), points.size() - first);
    for (size_t i = 0; i < count; ++i) boxes[i] = {points[first + i], points[first + i]};
    test(std::span(boxes).first(count), verdicts.subspan(first, count));
  }
}

void OcclusionBuffer::test(std::span<const ScreenBox> boxes, std::span<Verdict> verdicts) const {
  require_verdicts(boxes.size(), verdicts.size());
  const DepthScale scale(state_->to_clip, state_->range);
  const glm::vec2 size = state_->size;
  std::ranges::transform(boxes, verdicts.begin(), [&](const ScreenBox& box) {
    const glm::vec2 low = glm::vec2(1 + box.low[0], 1 - box.high[1]) * size / 2.0F;
    const glm::vec2 high = glm::vec2(1 + box.high[0], 1 - box.low[1]) * size / 2.0F;
    if (!(low.x <= high.x && low.y <= high.y) || !std::isfinite(box.depth))
      return Verdict::kVisible;
    if (high.x < 0 || high.y < 0 || low.x > size.x || low.y > size.y) return Verdict::kOutside;
    const glm::ivec2 first = glm::clamp(low, glm::vec2(0), size - 1.0F);
    const glm::ivec2 last = glm::clamp(high, glm::vec2(0), size - 1.0F);
    return state_->canvas->hides({first.x, first.y, last.x + 1, last.y + 1},
                                 scale.nearness(box.depth))
               ? Verdict::kOccluded
               : Verdict::kVisible;
  });
}

void OcclusionBuffer::read_nearness(std::span<float> pixels) const {
  const glm::ivec2 size = state_->size;
  if (std::ssize(pixels) != size.x * size.y)
    throw std::invalid_argument("there must be one float for each pixel");
  auto pixel = pixels.begin();
  for (int32_t y = 0; y < size.y; ++y) {
    for (int32_t x = 0; x < size.x; ++x) *pixel++ = state_->canvas->nearness_at(x, y);
  }
}

}  // namespace vbake::raster
