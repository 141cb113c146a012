#include "bake/result/result_file.h"
#include "bake/settings/outputs.h"
#include "io/demo/car.h"
#include "io/gltf/gltf.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// The root mean square of the stored noise, over that of the scatter between seeds.
std::map<std::string, double> stored_over_true_noise(const Scene& scene, Settings settings) {
  constexpr uint32_t kSeeds = 4;
  std::vector<Baked> bakes;
  for (settings.seed = 0; settings.seed < kSeeds; ++settings.seed)
    bakes.emplace_back(scene, settings);
  std::map<std::string, double> ratios;
  for (const auto& [name, array] : bakes[0].data()) {
    double stored = 0;
    std::vector<double> scatter(array.width());
    for (uint32_t seed = 0; seed < kSeeds; ++seed) {
      for (const float noise : bakes[seed].report().noise.at(name).vertices)
        stored += noise * noise;
      const std::vector<float>& own = bakes[seed].data().at(name).values;
      const std::vector<float>& next = bakes[(seed + 1) % kSeeds].data().at(name).values;
      for (size_t i = 0; i < own.size(); ++i)
        scatter[i % scatter.size()] += std::pow(own[i] - next[i], 2) / 2;
    }
    ratios[name] = std::sqrt(stored / std::ranges::max(scatter));
  }
  return ratios;
}

}  // namespace

TEST_CASE("the stored noise is within 1.5 times the scatter over seeds") {
  Settings settings;
  settings.samples = 64;
  settings.fit = GENERATE(Fit::kSurface, Fit::kArea, Fit::kPoint);
  Scene scene;
  const std::string kind = GENERATE(as<std::string>(), "car", "sunset", "roof", "yard", "room");
  if (kind == "car" || kind == "sunset") scene = generate_car(4000);
  if (kind == "sunset") {
    settings = with_sky(settings, make_sky(32, [](dvec3 d) { return dvec3(d.x > 0.9 ? 400 : 3); }));
    settings.sun = dvec3{1, 2, 3};
    settings.sun_color = dvec3(50);
  }
  if (kind == "roof") {
    roughen(scene, add_square(scene, dvec3(0), kY, 3, dvec3(0.6), 40), 40);
    add_square(scene, kY, -kY, 1, dvec3(0.6), 8);
  }
  if (kind == "yard") {
    add_square(scene, dvec3(0), kY, 5, dvec3(0.6), 4);
    add_box(scene, {0, 3, 0}, {3.5, 0.15, 2.5}, dvec3(0.6), Facing::kOut);
    for (const double x : {-3, -1, 1, 3})
      add_box(scene, {x, 1.4, x / 2}, {0.2, 1.5, 0.2}, dvec3(0.6), Facing::kOut);
    settings.sun = dvec3{1, 2, 1.5};
  }
  if (kind == "room") {
    add_box(scene, dvec3(0), {1, 2, 1}, dvec3(0.6), Facing::kIn, 12, false);
    add_box(scene, {0.2, -1.5, 0}, {0.4, 0.1, 0.5}, dvec3(0.6), Facing::kOut, 4);
  }
  for (const auto& [name, ratio] : stored_over_true_noise(scene, settings)) {
    CAPTURE(kind, settings.fit, name);
    // The other fits leave vertices that are all but black, whose directions are all chance.
    if (settings.fit != Fit::kSurface && output_of(name).is_directional()) continue;
    const double limit = settings.fit == Fit::kPoint ? 2 : 1.5;
    CHECK(ratio < limit);
    CHECK(ratio > 1 / limit);
  }
}

// The fit can carry light to a vertex whose own samples found none, and a vertex that is wide open
// still has noise in its directions.
TEST_CASE("hardly a value differs between seeds by ten times its stored noise") {
  Settings settings;
  const Scene scene = generate_car(20000);
  const Baked first(scene, settings);
  settings.seed = 1;
  const Baked second(scene, settings);
  for (const std::string name : {kAo, kIllumination, kOcclusionSh}) {
    const VertexArray& array = first.data().at(name);
    size_t outliers = 0;
    for (size_t i = 0; i < array.values.size(); ++i) {
      const double noise = std::hypot(first.report().noise.at(name).vertices[i / array.width()],
                                      second.report().noise.at(name).vertices[i / array.width()]);
      if (std::abs(array.values[i] - second.data().at(name).values[i]) > 10 * noise + 0.002)
        ++outliers;
    }
    CAPTURE(name);
    CHECK(outliers <= array.values.size() / 5000);
  }
}

TEST_CASE("a result stores each vertex's noise, and offers that of its light as an output") {
  Scene scene = make_still_life();
  const Range open = scene.parts[add_square(scene, 3.0 * kY, kY, 0.1, dvec3(0))].vertices;
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(scene));
  sandbox.must("vbake bake in.glb -o a.h5 --outputs ao,transfer_sh,illumination,noise");
  const Result result = read_result(sandbox / "a.h5");
  const std::vector<float>& noise = result.data.at("noise").values;
  CHECK(noise == result.noise.at("illumination").vertices);
  CHECK(noise[open.first] < 1e-5);
  CHECK(noise[0] > 1e-4);

  sandbox.must("vbake relight a.h5 -o b.h5 --sky 2");
  const Result relit = read_result(sandbox / "b.h5");
  CHECK(!relit.data.contains("noise"));
  CHECK(relit.noise.at("ao").vertices == result.noise.at("ao").vertices);
  CHECK(relit.noise.at("illumination").vertices[0] > noise[0]);
}

}  // namespace vbake::test
