// The manual's shaders, which the build cuts out of it. GLM lets the GLSL run as C++.
#include <glm/glm.hpp>

#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace glsl {
using namespace glm;
#include "manual.glsl"
}  // namespace glsl

TEST_CASE("the manual's GLSL gives the illumination from a sky's SH") {
  std::array<glm::vec3, 9> sky{};
  sky[0] = {3.5, 3, 4};
  sky[1] = {0.8, 0.5, 1};
  sky[3] = {-0.6, 0.2, 0};
  sky[8] = {0, 0.3, 0.2};
  const auto radiance = [&](dvec3 d) {
    dvec3 sum(0);
    for (size_t k = 0; k < 9; ++k) sum += dvec3(sky[k]) * reference_sh(k, d);
    return sum;
  };
  const Scene scene = make_still_life();
  const Settings settings = with_sky(with_samples(256, GENERATE(0U, 3U)), make_sky(256, radiance));
  const Baked baked(scene, settings);
  std::vector<float> shaded;
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    const auto o = baked.at("occlusion_sh", v);
    std::array<glm::vec3, 9> transfer{};
    for (size_t k = 0; k < 9; ++k) transfer[k] = from_kernel(&baked.at("transfer_sh", v)[3 * k]);
    const glm::vec3 light =
        settings.bounces > 0 ? glsl::fullLight(transfer.data(), sky.data())
                             : glsl::directLight({o[0], o[1], o[2], o[3]}, {o[4], o[5], o[6], o[7]},
                                                 {o[8], 0, 0, 0}, sky.data());
    shaded.insert(shaded.end(), {light.r, light.g, light.b});
  }
  CHECK(rmse(shaded, baked.data().at("illumination").values) < 0.001);
}

TEST_CASE("the manual's shaders compile") {
  const Sandbox sandbox;
  sandbox.must("(echo '#version 330'; cat '" VBAKE_SHADER_DIR
               "/manual.glsl'; echo 'void main() {}') > a.vert && glslangValidator a.vert");
  sandbox.must("(cat '" VBAKE_SHADER_DIR
               "/manual.hlsl'; echo 'void main() {}') > a.hlsl && glslangValidator -D -V -S vert "
               "-e main a.hlsl");
}

}  // namespace vbake::test
