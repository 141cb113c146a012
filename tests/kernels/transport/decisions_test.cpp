#include "kernels/transport/decisions.h"

#include <fmt/core.h>

#include "kernels/sobol_table.h"
#include "tests/support/baked.h"

namespace vbake::test {

TEST_CASE("every two numbers that a path draws are independent") {
  constexpr uint32_t kPaths = 4096;
  constexpr size_t kCells = 4;
  const uint32_t seed = GENERATE(0U, 12345U);
  const uint32_t* table = kernel::sobol_table().data();
  std::vector<uint32_t> decisions(kernel::kPickEmitter + 3);
  std::iota(decisions.begin(), decisions.end(), 0);
  decisions.push_back(VB_PICK_DIFFUSE_SIDE);
  std::map<std::string, std::vector<uint8_t>> cells;
  for (uint32_t index = 0; index < kPaths; ++index) {
    const auto add = [&](const std::string& name, float number) {
      cells[name].push_back(static_cast<uint8_t>(number * kCells));
    };
    for (uint32_t dimension = 0; dimension <= kernel::kWhichSide; ++dimension)
      add(fmt::format("start {}", dimension), kernel::sobol_number(table, seed, index, dimension));
    for (uint32_t depth = 0; depth < 3; ++depth) {
      for (const uint32_t decision : decisions) {
        const uint32_t own = kernel::seed_of_decision(seed, depth, decision);
        const kernel::Vec3 numbers = kernel::stratified_numbers(table, own, index);
        const std::string name = fmt::format("depth {} decision {} ", depth, decision);
        add(name + "x", numbers.x);
        add(name + "y", numbers.y);
        add(name + "z", numbers.z);
        add(name + "random", kernel::random_number(own, index));
      }
    }
  }
  std::vector<std::string> dependent;
  for (auto a = cells.begin(); a != cells.end(); ++a) {
    for (auto b = std::next(a); b != cells.end(); ++b) {
      std::array<int, kCells * kCells> counts{};
      for (size_t i = 0; i < kPaths; ++i) ++counts[a->second[i] * kCells + b->second[i]];
      // A shared number leaves most cells empty. Chance moves a count of 256 by about 16.
      if (std::ranges::min(counts) < 128) dependent.push_back(a->first + " and " + b->first);
    }
  }
  CAPTURE(dependent);
  CHECK(dependent.empty());
}

TEST_CASE("an emitter's bounce is in proportion to the albedo, however dark") {
  // Russian roulette ends paths off the dark floor alone. The emitter lights the floor unevenly.
  const auto bounce_over_albedo = [](double albedo) {
    Scene scene;
    add_probe(scene, 0.1 * kY, -kY);
    add_square(scene, dvec3(0), kY, 0.3, dvec3(albedo));
    const size_t lamp = add_rectangle(scene, {4, 4.6, 1}, 4.4 * kY, 6.0 * kX, dvec3(0));
    scene.materials[lamp].emission = glm::vec3(1);
    scene.triangles.pop_back();
    --scene.parts[lamp].triangles.count;
    Settings settings = with_samples(65536, 1);
    settings.sky = dvec3(0);
    return Baked(scene, settings).mean("illumination", 0) / albedo;
  };
  CHECK(bounce_over_albedo(0.05) / bounce_over_albedo(0.8) == near(1, 0.03));
}

}  // namespace vbake::test
