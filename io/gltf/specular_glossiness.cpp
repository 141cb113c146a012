#include "io/gltf/specular_glossiness.h"

#include <algorithm>
#include <array>
#include <glm/gtc/color_space.hpp>

namespace vbake::gltf {

// With m for the metalness and d for kDielectricSpecular, the two models agree where
//   diffuse * (1 - max(specular)) = base * (1 - m) * (1 - d), and
//   specular = d * (1 - m) + base * m.
// For the brightest channel that is a quadratic in m. The sum of the two then gives the base.
glm::vec3 to_base_color(glm::vec3 diffuse, glm::vec3 specular) {
  constexpr float kD = kDielectricSpecular;
  const float shine = std::max({specular.r, specular.g, specular.b});
  if (shine <= kD) return diffuse;
  diffuse *= 1 - shine;
  const float b = std::max({diffuse.r, diffuse.g, diffuse.b}) / (1 - kD) + shine - 2 * kD;
  const float metalness = (std::sqrt(b * b + 4 * kD * (shine - kD)) - b) / (2 * kD);
  const float coat = kD * (1 - metalness);
  return glm::clamp((diffuse + specular - coat) / (1 - coat), 0.0F, 1.0F);
}

Picture to_base_color(const Picture& diffuse, glm::vec3 diffuse_factor, const Picture& specular,
                      glm::vec3 specular_factor) {
  std::array<float, 256> linear{};
  for (size_t byte = 0; byte < linear.size(); ++byte)
    linear[byte] = glm::convertSRGBToLinear(glm::vec3(static_cast<float>(byte) / 255)).r;
  const auto decode = [&](Texel t) { return glm::vec3(linear[t.r], linear[t.g], linear[t.b]); };
  return combine_pictures(diffuse, specular, [&](Texel matt, Texel shine) {
    const glm::vec3 base =
        to_base_color(decode(matt) * diffuse_factor, decode(shine) * specular_factor);
    return Texel(glm::round(glm::convertLinearToSRGB(base) * 255.0F), matt.a);
  });
}

}  // namespace vbake::gltf
