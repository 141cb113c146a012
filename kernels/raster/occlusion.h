// Software occlusion culling, for use every frame: clear, draw occluders, test boxes. Only the
// constructors allocate. This header is installed as <vbake/occlusion.h>, and docs/library.md has
// the conventions.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace vbake::raster {

inline constexpr uint32_t kMaxResolution = 8192;

// Column-major, as in OpenGL and GLM: a point p goes to M p, and the translation is at 12 to 14.
using Matrix = std::array<double, 16>;
inline constexpr Matrix kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

// What z / w is at the near plane and at the far one, which may be infinitely far.
enum class DepthRange { kMinusOneToOne, kZeroToOne, kOneToZero };

using Point = std::array<float, 3>;

struct Box {
  Point low{};
  Point high{};
};

// A rectangle in normalised device coordinates, with the depth of the object's nearest point.
struct ScreenBox {
  std::array<float, 2> low{};
  std::array<float, 2> high{};
  float depth = 0;
};

enum class Verdict : uint8_t { kVisible, kOutside, kOccluded };

// Triangles, sorted once so that any view draws them front to back.
class Occluders {
 public:
  // Copies the mesh: three floats per vertex and three indices per triangle. Throws
  // std::invalid_argument for an index out of range. A triangle that is not finite is left out.
  Occluders(std::span<const float> positions, std::span<const uint32_t> indices);

 private:
  friend class OcclusionBuffer;
  std::shared_ptr<const struct OccluderTree> tree_;
};

// Which triangles are drawn, by their winding on a screen with y up. One side is enough for closed
// shapes that are seen from outside.
enum class Winding { kEither, kAnticlockwise, kClockwise };

enum class Storage {
  kPixels,  // a depth for each pixel: exact, and meant for a coarse buffer
  kMasks    // a bit for each pixel and two depths for each 8 x 4: meant for a display's resolution
};

// The instruction set. Different sets may round a pixel on a triangle's edge differently.
enum class Simd { kPortable, kSse42, kAvx2, kBest };

struct BufferOptions {
  uint32_t width = 256;
  uint32_t height = 114;
  Storage storage = Storage::kPixels;
  Simd simd = Simd::kBest;
};

// A conservative depth buffer: a box is never reported occluded if a ray through the centre of one
// of its pixels would reach it.
// Any number of threads may test at once, while none clears or draws.
class OcclusionBuffer {
 public:
  // Throws std::invalid_argument unless each side is from 1 to kMaxResolution, and
  // std::runtime_error if this processor lacks the instructions.
  explicit OcclusionBuffer(const BufferOptions& options = {});
  OcclusionBuffer(OcclusionBuffer&&) noexcept;
  OcclusionBuffer& operator=(OcclusionBuffer&&) noexcept;
  ~OcclusionBuffer();

  // Begins a frame. Throws std::invalid_argument for a matrix that is not finite or is singular.
  void clear(const Matrix& world_to_clip, DepthRange range = DepthRange::kMinusOneToOne);

  // Returns how many triangles were not culled as hidden or out of view.
  size_t draw(const Occluders& occluders, const Matrix& object_to_world = kIdentity,
              Winding winding = Winding::kEither);

  // Each overload writes one verdict per item. An item that contains a NaN is visible.
  void test(std::span<const Box> boxes, std::span<Verdict> verdicts) const;
  void test(std::span<const Point> points, std::span<Verdict> verdicts) const;
  void test(std::span<const ScreenBox> boxes, std::span<Verdict> verdicts) const;

  // Copies out the buffer for display, top row first. Nearness rises towards the eye, and is 0
  // where nothing was drawn. It is 1 / w in perspective, and otherwise the fraction of the depth
  // range that lies behind the surface.
  void read_nearness(std::span<float> pixels) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vbake::raster
