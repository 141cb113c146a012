// The manual's shaders, which the build cuts out of it. GLM lets them run as C++.
#include <glm/glm.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "bake/result/packed_light.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace glsl {
using namespace glm;
#include "manual.glsl"
}  // namespace glsl

namespace hlsl {
using namespace glm;
using float2 = vec2;
using float3 = vec3;
using float4 = vec4;
#include "manual.hlsl"
}  // namespace hlsl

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

TEST_CASE("the manual's decoders are exact for an open surface and agree with each other") {
  const dvec3 normal(0.48, 0.6, -0.64);
  const dvec3 bounce(0.5, 0.2, 0.05);
  VertexArray occlusion{{9}, {}};
  VertexArray transfer{{9, 3}, {}};
  for (size_t k = 0; k < 9; ++k) {
    const double direct = (k == 0 ? 1 : k < 4 ? 2.0 / 3 : 0.25) * reference_sh(k, normal);
    occlusion.values.push_back(static_cast<float>(direct));
    // The bounced light comes evenly from the upper half of the sky.
    const glm::vec3 all = direct + bounce * (k == 0 ? 1 : k < 4 ? 0.5 : 0) * reference_sh(k, kY);
    transfer.values.insert(transfer.values.end(), {all.r, all.g, all.b});
  }
  // An importer may round a UV by a step or two.
  const glm::vec2 slip(GENERATE(0.0F, 1.0F) / 65535);
  const glm::vec2 first = glm::make_vec2(pack_occlusion(occlusion).data()) + slip;
  const glm::vec2 second = glm::make_vec2(pack_bounce(occlusion, transfer).data()) + slip;
  for (size_t k = 0; k < 9; ++k) {
    std::array<glm::vec3, 9> sky{};
    sky[k] = glm::vec3(1);
    const glm::vec3 direct = glsl::packedDirectLight(first, sky.data());
    const glm::vec3 bounced = glsl::packedBouncedLight(second, sky.data(), kY);
    check_near(direct, dvec3(occlusion.values[k]), 0.01);
    check_near(direct + bounced, from_kernel(&transfer.values[3 * k]), 0.01);
    CHECK(hlsl::packedDirectLight(first, sky.data()) == direct);
    CHECK(hlsl::packedBouncedLight(second, sky.data(), kY) == bounced);
  }
}

TEST_CASE("in a browser the packs decode to nearly the light of the floats") {
  const Sandbox sandbox;
  sandbox.must(
      "vbake demo -o car.glb --triangles 8000 && vbake bake car.glb -o out.glb --ground --pack "
      "bounce --attributes --export-transfer --space world");
  // An even sky, and one that is four times as bright above as at the horizon.
  Json skies = {{"even", std::vector<double>(27)}, {"overcast", std::vector<double>(27)}};
  for (size_t c = 0; c < 3; ++c) {
    skies["even"][c] = 3.5;
    skies["overcast"][c] = 1.42;
    skies["overcast"][3 + c] = 1.02;
    skies["overcast"][18 + c] = -0.25;
    skies["overcast"][24 + c] = -0.43;
  }
  sandbox.write("skies.json", skies.dump());
  const Json errors = Json::parse(
      sandbox
          .must(
              R"(node "$SOURCE/tests/readers/engines.mjs" measurePacks out.glb ')" VBAKE_SHADER_DIR
              "/manual.glsl' skies.json")
          .out);
  CAPTURE(errors);
  for (const char* pack : {"occlusion", "bounce"}) {
    CHECK(errors["even"][pack].get<double>() < 0.01);
    CHECK(errors["overcast"][pack].get<double>() < 0.05);
  }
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
