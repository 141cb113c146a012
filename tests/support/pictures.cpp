#include "tests/support/pictures.h"

#include <numbers>

namespace vbake::test {

Picture make_picture(int width, int height, Bytes bytes) {
  return {width, height, 4, std::move(bytes)};
}

size_t add_texture(Document& document, const Bytes& file, const Json& sampler) {
  const size_t view = document.add_view(std::as_bytes(std::span(file)));
  const size_t image =
      gltf::push(document.json["images"], {{"bufferView", view}, {"mimeType", "image/png"}});
  return gltf::push(
      document.json["textures"],
      {{"source", image}, {"sampler", gltf::push(document.json["samplers"], sampler)}});
}

HdrImage make_sky(int width, const std::function<glm::dvec3(glm::dvec3)>& radiance) {
  HdrImage sky{width, width / 2, {}};
  for (int y = 0; y < sky.height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double down = std::numbers::pi * (y + 0.5) / sky.height;
      const double turn = 2 * std::numbers::pi * ((x + 0.5) / width - 0.5);
      const glm::vec3 value = radiance(
          {std::sin(down) * std::cos(turn), std::cos(down), std::sin(down) * std::sin(turn)});
      sky.rgb.insert(sky.rgb.end(), {value.r, value.g, value.b});
    }
  }
  return sky;
}

Settings with_sky(Settings settings, HdrImage sky) {
  settings.sky_picture = {"sky.hdr", std::make_shared<HdrImage>(std::move(sky))};
  return settings;
}

}  // namespace vbake::test
