#include <glm/gtc/matrix_transform.hpp>

#include "io/demo/car.h"
#include "io/temporary.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"

namespace vbake::test {

TEST_CASE("a node's units and placement change no value beyond noise") {
  const Document document = gltf::parse_document(encode_glb(make_still_life()));
  Settings settings = with_samples(1024);
  settings.fit = GENERATE(Fit::kArea, Fit::kSurface);
  const Baked plain(load(document).scene, settings);
  settings.seed = 1;
  const Baked reseeded(load(document).scene, settings);

  Json parent = Json::parse(
      GENERATE(as<std::string>(), R"({"scale": [1000, 1000, 1000]})",
               R"({"scale": [0.001, 0.001, 0.001]})", R"({"rotation": [0.1, 0.7, -0.5, 0.5]})",
               R"({"scale": [-1, 1, 1]})", R"({"translation": [10000, -10000, 10000]})"));
  CAPTURE(parent.dump());
  Document moved = document;
  parent["children"] = moved.json["scenes"][0]["nodes"];
  moved.json["scenes"][0]["nodes"] = {moved.json["nodes"].size()};
  moved.json["nodes"].push_back(parent);
  const Baked baked(load(moved).scene, settings);

  for (const char* output : {"ao", "illumination"}) {
    const std::vector<float>& expected = plain.data().at(output).values;
    const double noise = rmse(expected, reseeded.data().at(output).values);
    CHECK(noise > 0);
    // The surface fit also extrapolates to buried vertices, where noise shows nowhere.
    if (settings.fit == Fit::kArea) CHECK(noise < 0.006);
    CHECK(rmse(expected, baked.data().at(output).values) < 1.5 * noise);
  }
}

TEST_CASE("threads and shards change no bit") {
  const Scene car = generate_car(6000);
  Settings settings = with_samples(16);
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  settings.sun = dvec3{1, 1, 1};
  settings.ground = true;
  RunOptions options;
  options.threads = 1;
  const Baked single(car, settings, options);
  for (const auto& [threads, shards] : {std::pair{2U, 1U}, {7U, 3U}, {3U, 16U}, {2U, 200U}}) {
    options.threads = threads;
    options.shards = shards;
    CHECK(same_bits(single.data(), Baked(car, settings, options).data()));
  }
}

TEST_CASE("threads and shards change no bit of a bake that is long enough for spatial splits") {
  const Scene car = generate_car(2000);
  const Settings settings = with_samples(512, 1);
  RunOptions options;
  options.threads = 1;
  const Baked single(car, settings, options);
  options.threads = 5;
  options.shards = 3;
  CHECK(same_bits(single.data(), Baked(car, settings, options).data()));
}

TEST_CASE("pass files give the same bits from memory, from the disk and from both") {
  const Scene car = generate_car(3000);
  const Baked in_memory(car, with_samples(16));
  const TemporaryFolder folder;
  RunOptions options;
  options.work = canonical_name(folder.path());
  const size_t budget = GENERATE(0U, 1U << 20, 1U << 26);
  const MemoryFolder memory(*options.work, budget);
  CHECK(same_bits(in_memory.data(), Baked(car, with_samples(16), options).data()));
  const auto is_pass_file = [](const Path& file) { return file.extension() == ".h5"; };
  CHECK(std::ranges::any_of(std::filesystem::recursive_directory_iterator(folder.path()),
                            is_pass_file) == (budget < 1U << 26));
}

TEST_CASE("every instruction set of this machine gives the same values within rounding") {
  const Scene scene = make_still_life();
  const Baked best(scene, with_samples(1024));
  for (int isa = 0; isa <= static_cast<int>(kernel::best_isa()); ++isa) {
    RunOptions options;
    options.isa = static_cast<kernel::Isa>(isa);
    const Baked baked(scene, with_samples(1024), options);
    CHECK(rmse(best.data().at("transfer_sh").values, baked.data().at("transfer_sh").values) < 1e-3);
  }
}

TEST_CASE("vertices that agree in position and normal share a value across parts") {
  Scene scene;
  add_rectangle(scene, -kX, kZ, kX, dvec3(0.5));
  add_rectangle(scene, kX, kZ, kX, dvec3(0.5));
  add_square(scene, {-1, 0.5, 0}, -kY, 1, dvec3(0.5));
  REQUIRE(scene.positions[2] == scene.positions[4]);
  const Baked baked(scene, {});
  CHECK(std::ranges::equal(baked.at("transfer_sh", 2), baked.at("transfer_sh", 4)));
}

TEST_CASE("fewer outputs trace fewer rays and write no bounce") {
  const Scene scene = make_still_life();
  Settings settings = with_samples(256);
  const Baked all(scene, settings);
  settings.outputs = {"ao"};
  const Baked few(scene, settings);
  CHECK(few.data().size() == 1);
  CHECK(few.report().execution.rays < all.report().execution.rays);
  CHECK(few.report().execution.tasks_run + 3 == all.report().execution.tasks_run);
  CHECK(few.mean("ao", 0) == near(all.mean("ao", 0), 0.003));
}

TEST_CASE("degenerate triangles and zero normals and unused vertices bake to finite values") {
  Scene scene = make_still_life();
  scene.triangles[0] = {0, 0, 0};
  scene.triangles[1] = {0, 1, 2};  // in a line
  scene.triangles[2] = scene.triangles[3];
  scene.normals[20] = scene.normals[21] = glm::vec3(0);
  scene.normals[40] = -scene.normals[40];
  scene.normals[50].x = NAN;
  scene.positions[60] = scene.positions[61] + 1e-7;
  add_probe(scene, 3.0 * kY, kY);
  const uint32_t stray = scene.parts.back().vertices.first;
  scene.positions[stray] = dvec3(1e20);
  scene.triangles[scene.triangles.size() - 1] = scene.triangles[scene.triangles.size() - 2] =
      glm::uvec3(stray + 1);
  Settings settings;
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  settings.samples = GENERATE(1U, 64U);
  settings.sun = kY;
  settings.ground = true;
  const Baked baked(load(gltf::parse_document(encode_glb(scene))).scene, settings);
  CHECK(all_finite(baked.data()));
  CHECK(baked.at("ao", stray + 2)[0] == near(1, 1e-5));
}

}  // namespace vbake::test
