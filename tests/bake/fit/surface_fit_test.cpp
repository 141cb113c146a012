#include <glm/geometric.hpp>

#include "io/demo/car.h"
#include "tests/support/baked.h"

namespace vbake::test {
namespace {

Settings with_fit(Fit fit, uint32_t samples = 512) {
  Settings settings = with_samples(samples);
  settings.fit = fit;
  return settings;
}

// An output's value at (x, z) on a horizontal part, interpolated as a renderer would.
double shown_at(const Scene& scene, const Baked& baked, const char* output, size_t part, double x,
                double z) {
  const auto side = [&](dvec3 a, dvec3 b) { return (a.z - z) * (b.x - x) - (a.x - x) * (b.z - z); };
  for (uint32_t t = scene.parts[part].triangles.first; t < scene.parts[part].triangles.end(); ++t) {
    const glm::uvec3 corners = scene.triangles[t];
    const auto p = [&](int corner) { return scene.positions[corners[corner]]; };
    dvec3 weights(side(p(1), p(2)), side(p(2), p(0)), side(p(0), p(1)));
    weights /= weights.x + weights.y + weights.z;
    if (std::min({weights.x, weights.y, weights.z}) < -1e-9) continue;
    return glm::dot(weights, dvec3(baked.at(output, corners.x)[0], baked.at(output, corners.y)[0],
                                   baked.at(output, corners.z)[0]));
  }
  FAIL("no triangle is there");
  return 0;
}

// Adds a cylinder with a closed top and smooth sides.
void add_cylinder(Scene& scene, double radius, double height) {
  const size_t first = scene.positions.size();
  add_sphere(scene, dvec3(0), Facing::kOut, 12);
  for (size_t v = first; v < scene.positions.size(); ++v) {
    dvec3& p = scene.positions[v];
    const double across = std::hypot(p.x, p.z);
    p = across < 1e-9 ? kY * (p.y * height)
                      : dvec3(p.x / across * radius, p.y * height / 0.966, p.z / across * radius);
  }
}

}  // namespace

TEST_CASE("a corner of the floor inside a flat box does not darken the floor that is seen") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  add_box(scene, {0.7, 0, 0.7}, {0.7, 0.002, 0.7}, dvec3(0.5), Facing::kOut);
  double light = 1;
  Settings settings = with_fit(Fit::kSurface);
  SECTION("in the open") {}
  SECTION("behind glass") {
    scene.materials[add_box(scene, dvec3(0), dvec3(3), dvec3(0.5), Facing::kOut)].transmission = 1;
    settings.bounces = 0;
    light = 0.5;
  }
  SECTION("in a closed room") {
    scene.materials[add_box(scene, dvec3(0), dvec3(3), dvec3(0), Facing::kIn)].emission =
        glm::vec3(1);
  }
  const Baked surface(scene, settings);
  settings.fit = Fit::kArea;
  CHECK(shown_at(scene, Baked(scene, settings), "illumination", 0, 0.9, -0.05) < 0.8 * light);
  for (const auto& [x, z] : {std::pair{0.9, -0.05}, {-0.05, 0.9}, {-0.05, -0.05}, {-0.9, -0.9}})
    CHECK(shown_at(scene, surface, "illumination", 0, x, z) == near(light, 0.04));
}

TEST_CASE("a cylinder on a coarse floor leaves no smear around it") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0), 2);
  add_cylinder(scene, 0.6, 0.02);
  const auto beside = [&](Fit fit) {
    return shown_at(scene, Baked(scene, with_fit(fit)), "ao", 0, 0.45, 0.55);
  };
  // From 0.11 away, an endless wall as high as the cylinder would hide under 1% of the sky.
  CHECK(beside(Fit::kSurface) == near(0.99, 0.03));
  CHECK(beside(Fit::kArea) < 0.8);
}

TEST_CASE("two sheets back to back are each open and what faces the gap keeps its area value") {
  const double outwards = GENERATE(1, -1);
  Scene scene;
  add_square(scene, 1e-4 * kY, outwards * kY, 1, dvec3(0.5), 3);
  add_square(scene, dvec3(0), -outwards * kY, 1, dvec3(0.5), 4);
  const Baked baked(scene, {});
  for (const size_t part : {0U, 1U}) {
    CHECK(baked.least("illumination", part) == near(outwards > 0 ? 1 : 0, 0.001));
    CHECK(baked.mean("illumination", part) == near(outwards > 0 ? 1 : 0, 0.005));
  }
}

TEST_CASE("a sheet that lies close over part of a floor does not darken the rest") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  add_square(scene, {0.7, 1e-4, 0.7}, GENERATE(1.0, -1.0) * kY, 0.7, dvec3(0.5));
  CHECK(shown_at(scene, Baked(scene, with_fit(Fit::kSurface)), "ao", 0, 0.9, -0.05) ==
        near(1, 0.02));
}

TEST_CASE("parts that abut have no seam and a hard edge stays hard") {
  Scene scene;
  add_rectangle(scene, -kX, kZ, kX, dvec3(0.5), 2);
  add_rectangle(scene, kX, kZ, kX, dvec3(0.5), 2);
  const size_t skirt = add_rectangle(scene, {2, -1, 0}, kY, kZ, dvec3(0.5), 2);
  add_square(scene, {-1, 0.5, 0}, -kY, 1, dvec3(0.5));
  Settings settings;
  settings.sky = dvec3(0);
  settings.sun = kY;
  settings.bounces = 0;
  const Baked baked(scene, settings);
  for (size_t v = 6; v < 9; ++v) {
    REQUIRE(scene.positions[v] == scene.positions[v + 3]);
    CHECK(std::ranges::equal(baked.at("transfer_sh", v), baked.at("transfer_sh", v + 3)));
  }
  CHECK(baked.most("illumination", skirt) == 0);
  CHECK(shown_at(scene, baked, "illumination", 1, 1.99, 0) > 0.85);
}

TEST_CASE("long thin triangles and duplicate faces give the values of a plain mesh") {
  Scene scene;
  SECTION("thin") { add_rectangle(scene, dvec3(0), 0.0001 * kZ, 0.8 * kX, dvec3(0), 8); }
  SECTION("twice") {
    add_rectangle(scene, dvec3(0), 0.01 * kZ, 0.8 * kX, dvec3(0), 8);
    add_rectangle(scene, dvec3(0), 0.01 * kZ, 0.8 * kX, dvec3(0), 8);
  }
  add_square(scene, kY, -kY, 1, dvec3(0));
  const Baked baked(scene, with_fit(Fit::kSurface, 1024));
  CHECK(all_finite(baked.data()));
  CHECK(shown_at(scene, baked, "ao", 0, 0, 0) == near(1 - square_form_factor(1, 1), 0.015));
}

TEST_CASE("the fit reproduces light that is linear where the area mean flattens it") {
  // A lamp's light is known at every point, and over a strip it is all but linear.
  Scene scene;
  add_rectangle(scene, dvec3(0), 0.01 * kZ, 0.1 * kX, dvec3(0));
  scene.lamps.push_back({"lamp", false, {-0.5, 1, 0}, -kY, dvec3(M_PI), {}, {}});
  const auto exact = [](double x) { return std::pow(1 + (x + 0.5) * (x + 0.5), -1.5); };
  const auto slope = [&](Fit fit) {
    const Baked baked(scene, with_fit(fit, 4096));
    return shown_at(scene, baked, "illumination_lights", 0, -0.1, 0) -
           shown_at(scene, baked, "illumination_lights", 0, 0.1, 0);
  };
  CHECK(slope(Fit::kSurface) == near(exact(-0.1) - exact(0.1), 0.02));
  CHECK(slope(Fit::kArea) < 0.5 * (exact(-0.1) - exact(0.1)));
}

TEST_CASE("a car's fitted values stay in range and hidden ones stay near the area mean") {
  Scene car = generate_car(8000);
  const size_t sealed = add_box(car, {0, 0.36, 0.1}, dvec3(0.02), dvec3(0.5), Facing::kOut);
  Settings settings = with_fit(Fit::kSurface, 32);
  settings.sun = dvec3{1, 1, 0};
  settings.sun_color = dvec3(3);
  const Baked baked(car, settings);
  CHECK(all_finite(baked.data()));
  CHECK(std::ranges::min(baked.data().at("illumination").values) >= 0);
  double worst = 0;
  for (size_t v = 0; v < car.positions.size(); ++v) {
    // The outputs are clamped to their ranges too, and this comparison would show any disagreement
    // that the clamping causes.
    const double ao = baked.at("occlusion_sh", v)[0] / reference_sh(0, kY);
    const double sky = baked.at("illumination", v)[1] - baked.at("illumination_lights", v)[1];
    worst = std::max({worst, std::abs(ao - baked.at("ao", v)[0]),
                      std::abs(baked.at("transfer_sh", v)[1] / reference_sh(0, kY) - sky)});
  }
  CHECK(worst < 1e-5);
  CHECK(baked.most("illumination", sealed) == 0);
}

TEST_CASE("large and small islands are each fitted rightly, on one thread or on several") {
  Scene scene;
  std::vector<uint32_t> centres;
  for (const int cells : {8, 190, 50, 190}) {
    const dvec3 centre = 10.0 * static_cast<double>(centres.size()) * kX;
    const Range floor = scene.parts[add_square(scene, centre, kY, 0.5, dvec3(0), cells)].vertices;
    centres.push_back(floor.first + floor.count / 2);
    add_square(scene, centre + kY, -kY, 0.5, dvec3(0));
  }
  Settings settings;
  settings.outputs = {"ao"};
  RunOptions options;
  options.threads = 1;
  const Baked single(scene, settings, options);
  for (const uint32_t centre : centres)
    CHECK(single.at("ao", centre)[0] == near(1 - square_form_factor(0.5, 1), 0.03));
  options.threads = 3;
  CHECK(same_bits(single.data(), Baked(scene, settings, options).data()));
}

TEST_CASE("a dark corner of a coarse mesh takes no hue that its light lacks") {
  // The lamps are dim red all over, and bright white at one end, so least squares overshoots.
  Scene scene;
  add_rectangle(scene, dvec3(0), 0.1 * kZ, kX, dvec3(0));
  scene.lamps.push_back({"white", false, {1, 0.5, 0}, -kY, dvec3(1), {}, {}});
  scene.lamps.push_back(
      {"red", true, dvec3(0), -kY, {GENERATE(range(0.1, 1.5, 0.2)), 0, 0}, {}, {}});
  const Baked baked(scene, {});
  const Baked area(scene, with_fit(Fit::kArea));
  for (size_t v = 0; v < 4; ++v) {
    const std::span<const float> light = baked.at("illumination_lights", v);
    const std::span<const float> mean = area.at("illumination_lights", v);
    CHECK(light[1] * mean[0] >= 0.4 * mean[1] * light[0]);
  }
}

TEST_CASE("a smooth panel has no mottling at default settings") {
  Scene scene;
  add_square(scene, dvec3(0), kX, 1, dvec3(0.5), 40);
  Settings settings;
  settings.ground = true;
  settings.ground_height = -1000;
  settings.ground_albedo = dvec3(0.3);
  const Baked baked(scene, settings);
  CHECK(baked.least("illumination", 0) == near(0.65, 0.012));
  CHECK(baked.most("illumination", 0) == near(0.65, 0.012));
}

}  // namespace vbake::test
