#include <glm/geometric.hpp>

#include "kernels/cpu/half.h"
#include "kernels/sobol_table.h"
#include "kernels/transport/sh.h"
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

TEST_CASE("packed rows keep eleven bits of each column however bright it is") {
  const float bright = GENERATE(1e-20F, 1.0F, 1e20F);
  const std::vector<kernel::Vec4> rows{{1, -2, 0x1p-37F, 1 + 0x1p-11F},
                                       {bright, 0, -bright / 3, bright * 1e-6F}};
  const std::vector<kernel::Half4> halves = kernel::pack_rows(rows, 2);
  // The first row as IEEE float16, scaled so that the largest colour and w are at 2^14. Its values
  // are exact, negative, the least subnormal, and a rounding tie.
  CHECK(halves[2] == kernel::Half4{0x7000, 0xF400, 0x0001, 0x7400});
  std::vector<kernel::Vec4> back(2);
  kernel::add_packed_rows(halves, 2, back);
  CHECK(back[0].z == rows[0].z);
  CHECK(back[1].y == 0);
  CHECK(back[1].z / rows[1].z == near(1, 0x1p-11));
  CHECK(back[1].w / rows[1].w == near(1, 0x1p-11));
}

TEST_CASE("packed rows leave out those that are all zero") {
  std::vector<kernel::Vec4> rows(3 * 100);
  const std::vector<size_t> lit =
      GENERATE(std::vector<size_t>{}, std::vector<size_t>{0, 4, 5, 150, 299});
  for (const size_t i : lit) rows[i].y = static_cast<float>(i + 1);
  const std::vector<kernel::Half4> halves = kernel::pack_rows(rows, 3);
  CHECK(halves.size() < 20);
  std::vector<kernel::Vec4> back(rows.size(), {0, 1, 0, 0});
  kernel::add_packed_rows(halves, 3, back);
  for (size_t i = 0; i < rows.size(); ++i) CHECK(back[i].y == rows[i].y + 1);
}

}  // namespace vbake::test
