#include <glm/gtc/matrix_transform.hpp>

#include "tests/support/baked.h"

namespace vbake::test {

TEST_CASE("a plate just over a huge ground is shaded by it") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 5000, dvec3(0.5), GENERATE(1, 20));
  const size_t plate = add_square(scene, 0.02 * kY, -kY, 0.2, dvec3(0.5), GENERATE(1, 4));
  const Baked baked(scene, {});
  CHECK(baked.most("ao", plate) == 0);
  CHECK(baked.least("ao", 0) == near(1, 0.001));
}

TEST_CASE("a far object changes nothing near the others") {
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  add_square(scene, 0.01 * kY, -kY, 0.01, dvec3(0), 4);
  scene.materials[add_square(scene, 0.1 * kY, kY, 1, dvec3(0.5), 4)].transmission = 1;
  transform(scene, glm::rotate(glm::dmat4(1), 0.7, {1, 0, 2}));
  Settings settings;
  settings.outputs = {"ao"};
  const double alone = Baked(scene, settings).mean("ao", 0);
  const size_t far =
      add_box(scene, GENERATE(1e3, 1e5) * dvec3(1, -1, 1), dvec3(1), dvec3(0), Facing::kOut);
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", 0) == near(alone, 0.005));
  CHECK(baked.least("ao", far) == near(1, 0.001));
}

}  // namespace vbake::test
