#include "bake/result/packed_light.h"

#include <algorithm>
#include <glm/glm.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "kernels/transport/sh.h"

namespace vbake {
namespace {

// Y_1 over Y_0, for a direction of length 1.
constexpr float kLinearOverConstant = 1.7320508F;

// The low byte runs backwards under an odd high byte. An importer that rounds the UV a little then
// changes both bytes only a little.
void append_as_uv(glm::vec4 values, std::vector<float>& uvs) {
  const glm::uvec4 bytes = glm::round(glm::clamp(values, 0.0F, 255.0F));
  for (const glm::uvec2 pair : {glm::uvec2(bytes.x, bytes.y), glm::uvec2(bytes.z, bytes.w)})
    uvs.push_back(static_cast<float>(256 * pair.x + (pair.x % 2 == 1 ? 255 - pair.y : pair.y)) /
                  65535);
}

// For a value from -1 to 1. Zero is exact.
float signed_byte(float value) { return 128 + 127 * std::clamp(value, -1.0F, 1.0F); }

float byte_of_root(float light) {
  return signed_byte(std::copysign(std::sqrt(std::abs(light)), light));
}

// The mean of one coordinate of a direction, from two SH coefficients.
float byte_of_mean(float linear, float constant) {
  return signed_byte(constant != 0 ? linear / (kLinearOverConstant * constant) : 0);
}

}  // namespace

std::vector<float> pack_occlusion(const VertexArray& occlusion_sh) {
  std::vector<float> uvs;
  for (size_t first = 0; first < occlusion_sh.values.size(); first += occlusion_sh.width()) {
    const float* sh = &occlusion_sh.values[first];
    append_as_uv({255 * sh[0] / VB_SH_CONSTANT, byte_of_mean(sh[3], sh[0]),
                  byte_of_mean(sh[1], sh[0]), byte_of_mean(sh[2], sh[0])},
                 uvs);
  }
  return uvs;
}

std::vector<float> pack_bounce(const VertexArray& occlusion_sh, const VertexArray& transfer_sh) {
  std::vector<float> uvs;
  const size_t coefficients = occlusion_sh.width();
  for (size_t first = 0; first < occlusion_sh.values.size(); first += coefficients) {
    const auto bounced = [&](size_t k) {
      return glm::make_vec3(&transfer_sh.values[3 * (first + k)]) - occlusion_sh.values[first + k];
    };
    const glm::vec3 light = bounced(0) / VB_SH_CONSTANT;
    const glm::vec3 all(1);
    append_as_uv({byte_of_root(light.r), byte_of_root(light.g), byte_of_root(light.b),
                  byte_of_mean(glm::dot(bounced(1), all), glm::dot(bounced(0), all))},
                 uvs);
  }
  return uvs;
}

}  // namespace vbake
