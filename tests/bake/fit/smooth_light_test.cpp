// Light that is known at every point of a floor, baked at default settings.
#include <glm/geometric.hpp>
#include <numbers>

#include "tests/support/baked.h"

namespace vbake::test {
namespace {

// Lambert's formula for a point of the floor under a square of half-side 1 at height 1.
double form_factor_of_roof(dvec3 point) {
  const std::array<dvec3, 4> corners{{{-1, 1, -1}, {1, 1, -1}, {1, 1, 1}, {-1, 1, 1}}};
  double sum = 0;
  for (size_t i = 0; i < 4; ++i) {
    const dvec3 a = glm::normalize(corners[i] - point);
    const dvec3 b = glm::normalize(corners[(i + 1) % 4] - point);
    sum += std::acos(glm::dot(a, b)) * glm::normalize(glm::cross(a, b)).y;
  }
  return std::abs(sum) / (2 * std::numbers::pi);
}

struct FloorError {
  double bias = 0;
  double rmse = 0;
};

// Compares the interpolation of `value_at` with the exact light, at three points of each triangle.
template <class Value, class Exact>
FloorError measure_floor(const Scene& scene, const Value& value_at, const Exact& exact) {
  double area = 0;
  FloorError sums;
  for (uint32_t index = 0; index < scene.parts[0].triangles.count; ++index) {
    const glm::uvec3 t = scene.triangles[index];
    const double weight = glm::length(area_vector(scene, t));
    for (int corner = 0; corner < 3; ++corner) {
      dvec3 hats(1.0 / 6);
      hats[corner] = 2.0 / 3;
      const dvec3 point =
          glm::dmat3(scene.positions[t.x], scene.positions[t.y], scene.positions[t.z]) * hats;
      const double error =
          glm::dot(hats, dvec3(value_at(t.x), value_at(t.y), value_at(t.z))) - exact(point);
      sums.bias += weight * error;
      sums.rmse += weight * error * error;
      area += weight;
    }
  }
  return {sums.bias / area, std::sqrt(sums.rmse / area)};
}

}  // namespace

TEST_CASE("smooth light is right at default settings on any mesh") {
  const int cells = GENERATE(4, 12, 64);
  const bool is_irregular = GENERATE(false, true);
  CAPTURE(cells, is_irregular);
  Scene scene;
  add_square(scene, dvec3(0), kY, 2, dvec3(0), cells);
  if (is_irregular) roughen(scene, 0, cells);
  std::string output = "ao";
  std::function<double(dvec3)> exact = [](dvec3 p) { return 1 - form_factor_of_roof(p); };
  SECTION("the shadow of a roof") { add_square(scene, kY, -kY, 1, dvec3(0)); }
  SECTION("the light of a glowing roof") {
    scene.materials[add_square(scene, kY, -kY, 1, dvec3(0))].emission = glm::vec3(1);
    output = "illumination_lights";
    exact = form_factor_of_roof;
  }
  SECTION("the light of a lamp") {
    scene.lamps.push_back({"lamp", false, {0, 2, 0}, -kY, dvec3(4 * std::numbers::pi), {}, {}});
    output = "illumination_lights";
    exact = [](dvec3 p) { return 8 * std::pow(4 + glm::dot(p, p), -1.5); };
  }
  const Baked baked(scene, {});
  const FloorError found = measure_floor(
      scene, [&](uint32_t v) { return baked.at(output, v)[0]; }, exact);
  // What the mesh cannot hold is the error of exact values at its vertices.
  const FloorError of_mesh = measure_floor(
      scene, [&](uint32_t v) { return exact(scene.positions[v]); }, exact);
  // Where the mesh is too coarse, the fit leans towards what is seen most.
  CHECK(found.bias == near(0, 0.002 + of_mesh.rmse / 10));
  CHECK(found.rmse < of_mesh.rmse + 0.004);
}

TEST_CASE("with fewer rays the surface fit is nearer to smooth light than the point fit") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 2, dvec3(0), 32);
  const bool is_irregular = GENERATE(false, true);
  CAPTURE(is_irregular);
  if (is_irregular) roughen(scene, 0, 32);
  add_square(scene, kY, -kY, 1, dvec3(0));
  const auto error_and_rays = [&](Fit fit, uint32_t samples) {
    Settings settings;
    settings.samples = samples;
    settings.fit = fit;
    const Baked baked(scene, settings);
    const FloorError error = measure_floor(
        scene, [&](uint32_t v) { return baked.at("ao", v)[0]; },
        [](dvec3 p) { return 1 - form_factor_of_roof(p); });
    return std::pair(error.rmse, baked.report().execution.rays);
  };
  // The point fit's pilot takes several times its budget where the light is as noisy as here.
  const auto surface = error_and_rays(Fit::kSurface, 64);
  const auto point = error_and_rays(Fit::kPoint, 32);
  CHECK(surface.first < point.first);
  CHECK(surface.second < point.second);
}

TEST_CASE("rare light is not lost when there are few samples") {
  // Every point inside a sphere sees its opening by the opening's share of the area.
  constexpr double kOpening = 0.02;
  Scene scene;
  add_sphere(scene, dvec3(0.5), Facing::kIn, 80, kOpening);
  Settings settings;
  settings.samples = 32;
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  CAPTURE(settings.fit);
  const Baked baked(scene, settings);
  const double kept = 0.5 * (1 - kOpening);
  CHECK(baked.mean("ao", 0) / kOpening == near(1, 0.04));
  CHECK(baked.mean("illumination", 0) / (kOpening * (1 - std::pow(kept, 4)) / (1 - kept)) ==
        near(1, 0.04));
}

TEST_CASE("a small mesh gets more samples unless they are given") {
  const auto chosen = [](std::optional<uint32_t> given, size_t vertices) {
    Settings settings;
    settings.samples = given;
    choose_samples(settings, vertices);
    return settings.samples;
  };
  CHECK(chosen({}, 25) == 4096U);
  CHECK(chosen({}, 100'000) == 64U);
  CHECK(chosen(64, 25) == 64U);
}

TEST_CASE("an eye makes the fit follow what it sees") {
  // One cell cannot hold the shadow. The eye is low, so most of what it sees is right below it.
  Scene scene;
  add_square(scene, dvec3(0), kY, 2, dvec3(0));
  add_square(scene, kY, -kY, 1, dvec3(0));
  Settings settings;
  const auto error_below_eye = [](const Baked& baked) {
    return std::abs((baked.at("ao", 0)[0] + baked.at("ao", 3)[0]) / 2 -
                    (1 - form_factor_of_roof(dvec3(0))));
  };
  const double from_around = error_below_eye(Baked(scene, settings));
  settings.eyes = {{0, 0.1, 0}};
  const Baked baked(scene, settings);
  CHECK(error_below_eye(baked) < from_around / 2);
  CHECK(baked.note_with("eye").empty());

  add_box(scene, {0, 3, 0}, dvec3(0.1), dvec3(0), Facing::kOut);
  settings.eyes.emplace_back(0, 3, 0);
  CHECK(has(Baked(scene, settings).note_with("sees no side"), "number 2"));
}

TEST_CASE("an eye draws samples to what it sees") {
  Scene scene;
  for (const double x : {0, 10, 20, 30}) {
    add_square(scene, x * kX, kY, 1, dvec3(0), 12);
    add_square(scene, x * kX + kY, -kY, 1, dvec3(0));
  }
  Settings settings;
  settings.samples = 64;
  const auto noise = [&] { return Baked(scene, settings).report().noise.at("ao").parts[0].vertex; };
  const double from_around = noise();
  settings.eyes = {{0, 0.9, 0}};
  CHECK(noise() < 0.8 * from_around);
}

}  // namespace vbake::test
