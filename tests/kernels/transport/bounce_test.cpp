#include "tests/support/baked.h"

namespace vbake::test {

TEST_CASE("a white furnace tends to 1 as bounces grow") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(1), Facing::kIn, GENERATE(1, 6), false);
  double before = 0;
  for (const uint32_t bounces : {0U, 1U, 3U, 8U}) {
    const double light = Baked(scene, with_samples(512, bounces)).mean("illumination", 0);
    CHECK(light > before + 0.05);
    CHECK(light < 0.95);
    before = light;
  }
  const Baked baked(scene, with_samples(512, 48));
  CHECK(baked.least("illumination", 0) == near(1, 0.006));
  CHECK(baked.most("illumination", 0) == near(1, 0.006));
}

TEST_CASE("light in a sphere with an opening is a geometric series") {
  // Every point inside sees each piece of the sphere by its share of the area.
  constexpr double kOpening = 0.2;
  const dvec3 albedo(0.9, 0.5, 0.1);
  Settings settings = with_samples(128, GENERATE(0U, 1U, 2U, 3U, 7U));
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  Scene scene;
  add_sphere(scene, albedo, Facing::kIn, 40, kOpening);
  dvec3 sum(0);
  dvec3 term(kOpening);
  for (uint32_t b = 0; b <= settings.bounces; ++b, term *= albedo * (1 - kOpening)) sum += term;
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", 0) == near(kOpening, 0.003));
  check_near(baked.mean3("illumination", 0), sum, 0.005);
}

TEST_CASE("a wall bleeds its colour from either face and with any number of triangles") {
  const dvec3 albedo(0.9, 0.2, 0.05);
  const int cells = GENERATE(1, 16);
  const double facing = GENERATE(1, -1);
  CAPTURE(cells, facing);
  Scene scene;
  add_probe(scene, 0.5 * kX, -kX);
  add_square(scene, dvec3(0), facing * kX, 1, albedo, cells);
  const double hidden = square_form_factor(1, 0.5);
  check_near(Baked(scene, with_samples(8192)).mean3("illumination", 0),
             1 - hidden + hidden * albedo, 0.004);
}

TEST_CASE("sunlight bounces only off the face that it falls on") {
  Scene scene;
  const size_t front = add_probe(scene, 0.5 * kX, -kX);
  const size_t behind = add_probe(scene, -0.5 * kX, kX);
  add_square(scene, dvec3(0), GENERATE(1.0, -1.0) * kX, 1, dvec3(0.6), GENERATE(1, 16));
  Settings settings = with_samples(4096);
  settings.sky = dvec3(0);
  settings.sun = dvec3{0.8, 0.6, 0};
  const Baked baked(scene, settings);
  CHECK(baked.mean("illumination", front) == near(square_form_factor(1, 0.5) * 0.6 * 0.8, 0.004));
  CHECK(baked.most("illumination", behind) == 0);
}

TEST_CASE("no light leaks into a closed box") {
  Scene scene;
  add_probe(scene, {0.1, 0.8, 0}, -kY);
  const int cells = GENERATE(1, 7);
  SECTION("that faces out") { add_box(scene, 0.5 * kY, dvec3(0.5), dvec3(1), Facing::kOut, cells); }
  SECTION("that faces in") { add_box(scene, 0.5 * kY, dvec3(0.5), dvec3(1), Facing::kIn, cells); }
  SECTION("through which a lit floor passes") {
    add_box(scene, 0.45 * kY, dvec3(0.5), dvec3(1), Facing::kOut, cells);
    add_square(scene, dvec3(0), kY, 2, dvec3(1), GENERATE(1, 5, 21));
  }
  Settings settings = with_samples(512, 6);
  settings.sun = dvec3{1, 2, 0.5};
  const Baked baked(scene, settings);
  CHECK(baked.most("ao", 0) == 0);
  CHECK(baked.most("illumination", 0) == 0);
}

TEST_CASE("transfer dotted with a constant sky is the illumination") {
  const Scene scene = make_still_life();
  Settings settings;
  settings.sky = {2, 0.5, 1};
  settings.sun = dvec3{1, 1, 0};
  settings.sun_color = dvec3(0.7);
  settings.ground = true;
  const Baked baked(scene, settings);
  double worst = 0;
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    for (size_t c = 0; c < 3; ++c) {
      const double sky_sh = settings.sky[static_cast<int>(c)] / reference_sh(0, kY);
      const double from_sky =
          baked.at("illumination", v)[c] - baked.at("illumination_lights", v)[c];
      worst = std::max(worst, std::abs(baked.at("transfer_sh", v)[c] * sky_sh - from_sky));
    }
  }
  CHECK(worst < 1e-5);
}

TEST_CASE("bounced transfer keeps the direction that the light first came from") {
  // The probe sees only the floor, which sees the upper half of the sky.
  Scene scene;
  add_probe(scene, 0.5 * kY, -kY);
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5), GENERATE(1, 16));
  const double floor = square_form_factor(1, 0.5);
  const Baked baked(scene, with_samples(8192));
  const double bounced = baked.mean("transfer_sh", 0, 3) - baked.mean("occlusion_sh", 0, 1);
  CHECK(bounced == near(floor * 0.5 * 2 / 3 * reference_sh(1, kY), 0.002));
}

}  // namespace vbake::test
