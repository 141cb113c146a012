#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <random>

#include "bake/cull/view_culler.h"
#include "tests/support/allocations.h"
#include "tests/support/catch.h"
#include "tests/support/scenes.h"

namespace vbake::test {
namespace {

using raster::DepthRange;
using raster::Storage;
using raster::Verdict;

class SeededRandom {
 public:
  explicit SeededRandom(uint32_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) * 0x1p-32;
  }
  uint32_t below(uint32_t count) { return static_cast<uint32_t>(engine_() % count); }
  dvec3 point(double reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }

 private:
  std::mt19937 engine_;
};

// Walls that are larger than the view, boxes to stand in, slivers, decals and much that is small.
Scene make_clutter(SeededRandom& random) {
  Scene scene;
  add_square(scene, -kY * 4.0, kY, 9, dvec3(1));
  add_square(scene, -kY * 4.0, kY, 0.3, dvec3(1));
  for (int i = 0; i < 10; ++i)
    add_rectangle(scene, random.point(4), random.point(3), random.point(3), dvec3(1), 1 + i % 4);
  for (int i = 0; i < 8; ++i)
    add_box(scene, random.point(4), glm::abs(random.point(2)) + 0.1, dvec3(1), Facing::kOut,
            1 + i % 3);
  for (int i = 0; i < 20; ++i)
    add_rectangle(scene, random.point(4), random.point(4), random.point(0.02), dvec3(1));
  for (int i = 0; i < 150; ++i)
    add_rectangle(scene, random.point(5), random.point(0.15), random.point(0.15), dvec3(1));
  return scene;
}

// A view's matrix as GLM computes it, independently of CameraView::matrix.
raster::Matrix matrix_by_glm(const CameraView& view, DepthRange range) {
  const glm::dvec2 half = view.half_size * (view.orthographic != 0 ? 1 : view.near);
  glm::dmat4 lens = view.orthographic != 0
                        ? glm::orthoRH_NO(-half.x, half.x, -half.y, half.y, view.near, view.far)
                        : glm::frustumRH_NO(-half.x, half.x, -half.y, half.y, view.near, view.far);
  if (range != DepthRange::kMinusOneToOne) {
    const dvec3 squeeze(1, 1, range == DepthRange::kZeroToOne ? 0.5 : -0.5);
    lens = glm::scale(glm::translate(glm::dmat4(1), kZ / 2.0), squeeze) * lens;
  }
  raster::Matrix matrix{};
  std::copy_n(glm::value_ptr(lens * glm::lookAtRH(view.eye, view.eye + view.forward, view.up)), 16,
              matrix.begin());
  return matrix;
}

// The reference for one view: what Embree hits with a ray through each pixel.
struct PixelRays {
  std::set<uint32_t> parts;
  std::vector<double> ahead;  // each pixel's depth, from the bottom left
  glm::ivec2 size;

  PixelRays(const CullScene& scene, const kernel::Tracer& tracer, const CameraView& view,
            glm::ivec2 pixels)
      : size(pixels) {
    uint32_t last = VB_NONE;
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) {
        const kernel::Ray ray =
            view.ray_through({(2.0 * x + 1) / size.x - 1, (2.0 * y + 1) / size.y - 1}, 1);
        const kernel::Hit hit = tracer.trace(kernel::Query::kClosest, ray);
        ahead.push_back(hit.triangle == VB_NONE
                            ? HUGE_VAL
                            : view.near + (view.far - view.near) * hit.distance / ray.end);
        if (hit.triangle != VB_NONE && hit.triangle != last)
          parts.insert(scene.triangles[last = hit.triangle].surface);
      }
    }
  }

  bool hides(const CameraView& view, const raster::Box& box) const {
    dvec3 low(HUGE_VAL);
    dvec3 high(-HUGE_VAL);
    for (int c = 0; c < 8; ++c) {
      const dvec3 place =
          view.project({(c & 1 ? box.low : box.high)[0], (c & 2 ? box.low : box.high)[1],
                        (c & 4 ? box.low : box.high)[2]});
      low = glm::min(low, place);
      high = glm::max(high, place);
    }
    const auto pixel = [&](dvec3 place) {
      return glm::ivec2(glm::clamp((glm::dvec2(place) + 1.0) / 2.0, 0.0, 0.999999) *
                        glm::dvec2(size));
    };
    const glm::ivec2 first = pixel(low);
    const glm::ivec2 last = pixel(high);
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        if (ahead[static_cast<size_t>(int64_t{y} * size.x + x)] >= low.z * (1 - 1e-5)) return false;
      }
    }
    return true;
  }
};

std::vector<Verdict> cull_frame(const CullScene& scene, const raster::Occluders& occluders,
                                const raster::BufferOptions& options, const CameraView& view,
                                DepthRange range) {
  raster::OcclusionBuffer buffer(options);
  std::vector<Verdict> verdicts(scene.boxes.size());
  buffer.clear(matrix_by_glm(view, range), range);
  buffer.draw(occluders);
  buffer.test(scene.boxes, verdicts);
  return verdicts;
}

size_t count_wrongly_culled(const PixelRays& rays, const std::vector<Verdict>& verdicts) {
  return static_cast<size_t>(std::ranges::count_if(
      rays.parts, [&](uint32_t part) { return verdicts[part] != Verdict::kVisible; }));
}

// A square across the view of the identity matrix, in cells whose corners are on pixel centres.
raster::Occluders make_screen(float depth, int cells = 1, float reach = 1.5F) {
  Scene scene;
  add_rectangle(scene, {1.0 / 32, 1.0 / 32, depth}, kX * double{reach}, kY * double{reach},
                dvec3(1), cells);
  const std::vector<glm::vec3> positions(scene.positions.begin(), scene.positions.end());
  return {{&positions[0].x, 3 * positions.size()},
          {&scene.triangles[0].x, 3 * scene.triangles.size()}};
}

template <class Item>
Verdict verdict_on(const raster::OcclusionBuffer& buffer, const Item& item) {
  Verdict verdict{};
  buffer.test(std::span(&item, 1), std::span(&verdict, 1));
  return verdict;
}

}  // namespace

TEST_CASE("no part is culled that a ray through a pixel's centre hits") {
  size_t exact_hidden = 0;
  std::map<Storage, size_t> hidden;
  for (uint32_t seed = 0; seed < 10; ++seed) {
    SeededRandom random(seed);
    Scene asset = make_clutter(random);
    for (int v = 0; v < 300; ++v) {
      Camera& camera = asset.cameras.emplace_back();
      camera.position = random.point(v % 2 == 0 ? 4 : 12);
      camera.forward = v % 7 == 0 ? std::array{kX, -kY, kZ}.at(random.below(3))
                                  : random.point(3) - camera.position;
      camera.fov = random.between(10, 140);
      camera.aspect = random.between(0.5, 2.5);
      camera.near = std::pow(10, random.between(-5, 0.5));
      if (v % 4 == 0) camera.height = random.between(1, 15);
      if (v % 5 == 0) camera.far = random.between(4, 20);
    }
    const CullScene scene = prepare_cull(asset, {});
    const auto tracer = kernel::make_embree_tracer(
        {scene.vertices, scene.triangles, scene.surfaces}, kernel::kCastsSolid, {});
    const raster::Occluders occluders = scene.build_occluders(1);
    for (const CameraView& view : scene.views) {
      const glm::uvec2 size{1 + random.below(100), 1 + random.below(60)};
      const auto range = static_cast<DepthRange>(random.below(3));
      const auto isa =
          static_cast<raster::Simd>(random.below(static_cast<uint32_t>(kernel::best_isa()) + 1));
      const PixelRays rays(scene, *tracer, view, size);
      for (const Storage storage : {Storage::kPixels, Storage::kMasks}) {
        const auto verdicts =
            cull_frame(scene, occluders, {size.x, size.y, storage, isa}, view, range);
        CAPTURE(seed, &view - scene.views.data(), storage, isa);
        REQUIRE(count_wrongly_culled(rays, verdicts) == 0);
        hidden[storage] += static_cast<size_t>(std::ranges::count(verdicts, Verdict::kOccluded));
        for (size_t part = 0; part < verdicts.size() && storage == Storage::kPixels; ++part) {
          if (verdicts[part] != Verdict::kOutside && rays.hides(view, scene.boxes[part]))
            ++exact_hidden;
        }
      }
    }
  }
  CHECK(exact_hidden > 100'000);
  CHECK(hidden[Storage::kPixels] >= exact_hidden * 95 / 100);
  CHECK(hidden[Storage::kMasks] >= exact_hidden / 2);
}

TEST_CASE("at a display's resolution nothing pops behind railings") {
  SeededRandom random(1);
  Scene asset;
  for (int bar = -40; bar <= 40; ++bar)
    add_rectangle(asset, kX * (bar * 0.1), kX * 0.0485, kY * 3.0, dvec3(1));
  for (int i = 0; i < 400; ++i)
    add_square(asset, random.point(1) * dvec3(2, 1, 0.2) - kZ, kZ, 0.012, dvec3(1));
  for (int v = 0; v < 5; ++v) {
    Camera& camera = asset.cameras.emplace_back();
    camera.position = random.point(0.5) + kZ * 3.0;
    camera.forward = -camera.position;
    camera.up = kY + random.point(0.2);
    camera.aspect = 16.0 / 9;
  }
  const CullScene scene = prepare_cull(asset, {});
  const auto tracer = kernel::make_embree_tracer({scene.vertices, scene.triangles, scene.surfaces},
                                                 kernel::kCastsSolid, {});
  const raster::Occluders occluders = scene.build_occluders(1);
  size_t coarse_pops = 0;
  for (const CameraView& view : scene.views) {
    const PixelRays rays(scene, *tracer, view, {1920, 1080});
    const auto strict =
        cull_frame(scene, occluders, {1920, 1080, Storage::kMasks}, view, DepthRange::kOneToZero);
    CHECK(count_wrongly_culled(rays, strict) == 0);
    CHECK(std::ranges::count(strict, Verdict::kOccluded) > 200);
    coarse_pops +=
        count_wrongly_culled(rays, cull_frame(scene, occluders, {}, view, DepthRange::kOneToZero));
  }
  CHECK(coarse_pops > 0);
}

TEST_CASE("shared edges leave no crack where they run through pixel centres") {
  const Storage storage = GENERATE(Storage::kPixels, Storage::kMasks);
  const auto [cells, reach] =
      GENERATE(std::pair(1, 1.5F), std::pair(12, 1.5F), std::pair(48, 1.5F), std::pair(2, 4096.0F));
  raster::OcclusionBuffer buffer({32, 32, storage});
  buffer.draw(make_screen(0, cells, reach));
  std::vector<float> nearness(32 * 32);
  buffer.read_nearness(nearness);
  CHECK(std::ranges::min(nearness) == near(0.5, 1e-5));
  CHECK(std::ranges::max(nearness) <= 0.5F);
}

TEST_CASE("the inside of a box hides all else and the near plane can open it") {
  Scene asset;
  add_box(asset, dvec3(0), dvec3(1), dvec3(1), Facing::kOut, 2);
  add_square(asset, -kZ * 5.0, kZ, 0.5, dvec3(1));
  add_square(asset, kZ * 5.0, kZ, 0.5, dvec3(1));
  asset.cameras.resize(2);
  asset.cameras[0].fov = 130;
  asset.cameras[0].forward = {0.3, 0.2, -1};
  asset.cameras[1].near = 1.1;
  const CullScene scene = prepare_cull(asset, {});
  raster::OcclusionBuffer buffer({256, 114, GENERATE(Storage::kPixels, Storage::kMasks)});
  CHECK(ViewCuller(scene).cull(scene.views[0], buffer) ==
        std::vector{Verdict::kVisible, Verdict::kOccluded, Verdict::kOutside});
  CHECK(ViewCuller(scene).cull(scene.views[1], buffer) ==
        std::vector{Verdict::kOutside, Verdict::kVisible, Verdict::kOutside});
}

TEST_CASE("points and screen boxes are tested in each convention of depth") {
  const auto range =
      GENERATE(DepthRange::kMinusOneToOne, DepthRange::kZeroToOne, DepthRange::kOneToZero);
  CameraView view;
  view.orthographic = GENERATE(0U, 1U);
  view.near = 1;
  view.far = 100;
  const raster::Matrix matrix = matrix_by_glm(view, range);
  raster::OcclusionBuffer buffer;
  buffer.clear(matrix, range);
  raster::Matrix moved = raster::kIdentity;
  moved[12] = -20;  // the occluder covers the left half
  moved[14] = -10;
  buffer.draw(make_screen(0, 1, 20), moved);

  const auto depth_at = [&](double ahead) {
    const glm::dvec4 clip = glm::make_mat4(matrix.data()) * glm::dvec4(0, 0, -ahead, 1);
    return static_cast<float>(clip.z / clip.w);
  };
  CHECK(verdict_on(buffer, raster::Point{-0.5F, 0, -10.1F}) == Verdict::kOccluded);
  CHECK(verdict_on(buffer, raster::Point{-0.5F, 0, -10}) == Verdict::kVisible);
  CHECK(verdict_on(buffer, raster::Point{0.5F, 0, -20}) == Verdict::kVisible);
  CHECK(verdict_on(buffer, raster::Point{0.5F, 0, -101}) == Verdict::kOutside);
  CHECK(verdict_on(buffer, raster::Point{NAN, 0, -20}) == Verdict::kVisible);
  CHECK(verdict_on(buffer, raster::ScreenBox{{-2, -1}, {-0.1F, 1}, depth_at(10.1)}) ==
        Verdict::kOccluded);
  CHECK(verdict_on(buffer, raster::ScreenBox{{-2, -1}, {-0.1F, 1}, depth_at(10)}) ==
        Verdict::kVisible);
  CHECK(verdict_on(buffer, raster::ScreenBox{{-2, -1}, {0.1F, 1}, depth_at(10.1)}) ==
        Verdict::kVisible);
  CHECK(verdict_on(buffer, raster::ScreenBox{{-3, -1}, {-2, 1}, depth_at(10.1)}) ==
        Verdict::kOutside);
}

TEST_CASE("a frame allocates nothing") {
  const raster::Occluders occluders = make_screen(0, 30, 100);
  raster::OcclusionBuffer buffer({300, 200, GENERATE(Storage::kPixels, Storage::kMasks)});
  const size_t at_first = count_allocations();
  const std::vector<raster::Box> boxes(100, {{0, 0, 0.5F}, {0.1F, 0.1F, 0.6F}});
  std::vector<Verdict> verdicts(boxes.size());
  const size_t before = count_allocations();
  buffer.clear(raster::kIdentity);
  buffer.draw(occluders);
  buffer.test(boxes, verdicts);
  const size_t after = count_allocations();
  CHECK(before == at_first + 2);
  CHECK(after == before);
  CHECK(std::ranges::count(verdicts, Verdict::kOccluded) == 100);
}

TEST_CASE("the rasteriser refuses what makes no sense") {
  CHECK_THROWS_AS(raster::OcclusionBuffer({0, 10}), std::invalid_argument);
  CHECK_THROWS_AS(raster::OcclusionBuffer({10, 8193}), std::invalid_argument);
  CHECK_THROWS_AS(raster::OcclusionBuffer().clear({}), std::invalid_argument);
  const std::vector<float> positions{0, 0, 0, 1, 0, 0, NAN, 1, 0};
  CHECK_THROWS_AS(raster::Occluders(positions, std::vector{0U, 1U, 3U}), std::invalid_argument);
  CHECK(raster::OcclusionBuffer().draw({positions, std::vector{0U, 1U, 2U}}) == 0);
}

}  // namespace vbake::test
