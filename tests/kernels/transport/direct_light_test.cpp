#include <glm/geometric.hpp>
#include <numbers>

#include "tests/support/baked.h"

namespace vbake::test {

using std::numbers::pi;

TEST_CASE("an open plane has an ao of 1 and the SH of a clamped cosine") {
  const dvec3 normal = glm::normalize(GENERATE(values<dvec3>({kY, -kZ, {0.3, -0.5, 0.8}})));
  Settings settings = with_samples(64);
  settings.bands = GENERATE(2U, 3U, 5U);
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  Scene scene;
  add_square(scene, dvec3(0), normal, 1, dvec3(0.5), 2);
  const Baked baked(scene, settings);

  CHECK(baked.least("ao", 0) == near(1, 1e-5));
  check_near(baked.mean3("illumination", 0), dvec3(1), 1e-5);
  check_near(baked.mean3("bent_normal", 0), normal, 1e-4);
  // Ramamoorthi and Hanrahan's coefficients, over pi.
  const std::array<double, 5> lobe{1, 2.0 / 3, 0.25, 0, -1.0 / 24};
  REQUIRE(baked.at("occlusion_sh", 0).size() == settings.bands * settings.bands);
  for (size_t k = 0; k < baked.at("occlusion_sh", 0).size(); ++k) {
    const double expected = lobe.at(static_cast<size_t>(std::sqrt(k))) * reference_sh(k, normal);
    CHECK(baked.mean("occlusion_sh", 0, k) == near(expected, 1e-4));
    CHECK(baked.mean("transfer_sh", 0, 3 * k + 2) == near(expected, 1e-4));
  }
}

TEST_CASE("a square overhead hides its form factor") {
  const double height = GENERATE(0.3, 1.0, 2.5);
  Settings settings = with_samples(32768, 0);
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  add_square(scene, kY * height, -kY, 1, dvec3(0.5));
  CHECK(Baked(scene, settings).mean("ao", 0) == near(1 - square_form_factor(1, height), 0.003));
}

TEST_CASE("beside a wall the occlusion is that of a quarter of the sphere") {
  Scene scene;
  add_probe(scene, {0.01, 0, 0}, kY);
  add_square(scene, dvec3(0), kX, 20, dvec3(0));
  Settings settings = with_samples(16384, 0);
  settings.bands = 5;
  const Baked baked(scene, settings);

  CHECK(baked.mean("ao", 0) == near(0.5, 0.003));
  // The open quarter of the sphere has cosine-weighted moments of 2 / (3 pi) in x and 1 / 3 in y.
  check_near(baked.mean3("bent_normal", 0), glm::normalize(dvec3(2 / (3 * pi), 1.0 / 3, 0)), 0.004);
  constexpr int kSteps = 60;
  for (size_t k = 0; k < 25; ++k) {
    double integral = 0;
    for (int i = 0; i < kSteps; ++i) {
      for (int j = 0; j < kSteps; ++j) {
        const double y = (i + 0.5) / kSteps;
        const double turn = pi * (j + 0.5) / kSteps;
        const double radius = std::sqrt(1 - y * y);
        integral += y * reference_sh(k, {radius * std::sin(turn), y, radius * std::cos(turn)});
      }
    }
    CHECK(baked.mean("occlusion_sh", 0, k) == near(integral / (kSteps * kSteps), 0.002));
  }
}

TEST_CASE("the area fit weighs the surface by each vertex's hat function") {
  // A roof shades the half of the triangle that is nearer its first corner. That quarter of the
  // area has half of the first corner's weight, and an eighth of each other's.
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0));
  scene.positions = {dvec3(0), {1, 0, 0.5}, {1, 0, -0.5}, dvec3(0)};
  scene.triangles = {{0, 1, 2}, {3, 3, 3}};
  add_square(scene, {-0.5, 0.001, 0}, kY, 1, dvec3(0));
  Settings settings = with_samples(16384, 0);
  settings.fit = Fit::kArea;
  const Baked area(scene, settings);
  CHECK(area.at("ao", 0)[0] == near(0.5, 0.005));
  CHECK(area.at("ao", 1)[0] == near(0.875, 0.005));

  settings.fit = Fit::kPoint;
  const Baked point(scene, settings);
  CHECK(point.at("ao", 0)[0] == near(0, 0.001));
  CHECK(point.at("ao", 1)[0] == near(1, 0.001));
}

TEST_CASE("a sun adds its colour times the cosine where nothing blocks it") {
  Scene scene;
  const size_t lit = add_probe(scene, dvec3(0), kY);
  const size_t turned_away = add_probe(scene, kZ, -kY);
  const size_t shaded = add_probe(scene, 2.0 * kZ, kY);
  add_square(scene, {0.6, 0.8, 2}, kY, 0.1, dvec3(0));
  Settings settings;
  settings.sky = dvec3(0);
  settings.sun = dvec3{3, 4, 0};
  settings.sun_color = {2, 1, 0.5};
  const Baked baked(scene, settings);
  check_near(baked.mean3("illumination", lit), 0.8 * settings.sun_color, 1e-5);
  check_near(baked.mean3("illumination_lights", lit), 0.8 * settings.sun_color, 1e-5);
  CHECK(baked.most("illumination", turned_away) == 0);
  CHECK(baked.most("illumination", shaded) == 0);
}

TEST_CASE("a smooth sphere of few polygons does not shadow itself") {
  Scene scene;
  add_sphere(scene, dvec3(0.5), Facing::kOut, GENERATE(3, 6));
  Settings settings = with_samples(1024);
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  const Baked baked(scene, settings);
  CHECK(baked.least("ao", 0) == near(1, 1e-4));
  CHECK(baked.least("illumination", 0) == near(1, 1e-4));
}

TEST_CASE("the bent normal is the normal where nothing is open") {
  Scene scene;
  const dvec3 normal = glm::normalize(dvec3(1, 2, 3));
  add_probe(scene, dvec3(0), normal);
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut);
  check_near(Baked(scene, {}).mean3("bent_normal", 0), normal, 1e-6);
}

TEST_CASE("the ground hides the lower half of the sky and reflects the upper") {
  Scene scene;
  const size_t wall = add_probe(scene, kX, kX);
  const size_t ceiling = add_probe(scene, -kX, -kY);
  const size_t buried = add_probe(scene, -2.0 * kY, kY);
  Settings settings = with_samples(4096);
  settings.ground = true;
  settings.ground_height = -1;
  settings.ground_albedo = {0.6, 0.4, 0.2};
  settings.sun = dvec3{0, 0.5, std::sqrt(0.75)};
  const dvec3 ground_light = settings.ground_albedo * 1.5;
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", wall) == near(0.5, 0.003));
  check_near(baked.mean3("illumination", wall), 0.5 + 0.5 * ground_light, 0.006);
  CHECK(baked.most("ao", ceiling) == 0);
  check_near(baked.mean3("illumination", ceiling), ground_light, 0.003);
  CHECK(baked.most("illumination", buried) == 0);
}

TEST_CASE("the ground lies under the lowest vertex and leaves a floor there open") {
  Scene scene;
  add_square(scene, -5.0 * kY, kY, 1, dvec3(0.5));
  add_probe(scene, {30, -4.99, 0}, kY);
  Settings settings;
  settings.ground = true;
  const Baked baked(scene, settings);
  CHECK(baked.least("ao", 0) == near(1, 1e-5));
  CHECK(baked.least("ao", 1) == near(1, 1e-5));
}

}  // namespace vbake::test
