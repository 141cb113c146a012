#include <glm/geometric.hpp>

#include "kernels/cpu/half.h"
#include "kernels/sh.h"
#include "kernels/sobol_table.h"
#include "tests/support/baked.h"

namespace vbake::test {

TEST_CASE("the SH basis is the real one without the Condon-Shortley phase") {
  const glm::vec3 d = glm::normalize(GENERATE(values<dvec3>({{1, 2, 3}, {-0.7, 0.1, -0.2}, kZ})));
  std::array<float, 25> sh{};
  kernel::evaluate_sh({d.x, d.y, d.z}, 25, sh.data());
  for (size_t k = 0; k < 25; ++k) CHECK(sh[k] == near(reference_sh(k, d), 1e-6));
}

TEST_CASE("scrambled Sobol points fill every stratum once") {
  const uint32_t seed = GENERATE(0U, 77U);
  const auto cell = [&](uint32_t index, uint32_t dimension, float cells) {
    return static_cast<int>(
        cells * kernel::sobol_number(kernel::sobol_table().data(), seed, index, dimension));
  };
  for (uint32_t dimension = 0; dimension < VB_SOBOL_DIMENSIONS; ++dimension) {
    std::set<int> filled;
    for (uint32_t i = 0; i < 1024; ++i) filled.insert(cell(i, dimension, 1024));
    CHECK(filled.size() == 1024);
  }
  std::set<int> filled;
  for (uint32_t i = 0; i < 1024; ++i) filled.insert(32 * cell(i, 0, 32) + cell(i, 1, 32));
  CHECK(filled.size() == 1024);
}

TEST_CASE("halves are IEEE float16") {
  const std::vector<kernel::Vec4> values{{1, -2, 0x1p-24F, 1 + 0x1p-11F}, {0.1F, 0, 65504, 1e-9F}};
  const std::vector<kernel::Half4> halves = kernel::pack_halves(values);
  CHECK(halves[0] == kernel::Half4{0x3C00, 0xC000, 0x0001, 0x3C00});
  CHECK(halves[1] == kernel::Half4{0x2E66, 0, 0x7BFF, 0});

  std::vector<kernel::Half4> every;
  for (uint16_t bits = 0; bits < 0x7C00; ++bits)
    every.push_back({bits, static_cast<uint16_t>(bits | 0x8000), 0, 0});
  std::vector<kernel::Vec4> unpacked(every.size());
  kernel::unpack_halves(every, unpacked);
  CHECK((kernel::pack_halves(unpacked) == every));
}

}  // namespace vbake::test
