#include "bake/render/ground_shadow.h"

#include <glm/common.hpp>

#include "bake/parallel.h"
#include "kernels/cpu/single_ray.h"

namespace vbake {
namespace {

constexpr uint32_t kShadowRays = 128;

float trace_openness(const kernel::World& world, glm::vec3 point, float max_distance,
                     uint32_t seed) {
  float open = 0;
  for (uint32_t i = 0; i < kShadowRays; ++i) {
    kernel::LightPath path = kernel::new_path(1, max_distance, kernel::mix_bits(seed), i);
    path.normal = path.face_normal = {0, 1, 0};
    kernel::choose_first_direction(&world, &path);
    const kernel::Ray ray{to_kernel(point), 0, path.direction, VB_FAR, path.mask};
    open += max_distance == VB_FAR ? kernel::luminance(kernel::transmittance(&world, &path, ray))
                                   : kernel::follow_ray(&world, &path, ray, false).open;
  }
  return open / kShadowRays;
}

}  // namespace

GroundShadow::GroundShadow(KernelScene scene, const Settings& settings, double margin,
                           uint32_t pixels)
    : height_(settings.ground ? scene.constants.ground_height : scene.space.ground_height({})) {
  Mesh& mesh = scene.mesh;
  std::erase_if(mesh.triangles, [&](const kernel::Triangle& t) { return !mesh.has_sites(t); });
  glm::vec3 half(0);
  for (const kernel::Triangle& triangle : mesh.triangles) {
    for (const uint32_t vertex : triangle.vertex)
      half = glm::max(half, glm::abs(mesh.position(vertex)));
  }
  const float rim = static_cast<float>(margin) * std::max(half.y - height_, 0.05F);
  const glm::vec2 reach = glm::vec2(half.x, half.z) + rim;
  step_ = 2 * std::max(reach.x, reach.y) / static_cast<float>(pixels);
  size_ = glm::max(glm::ivec2(glm::round(2.0F * reach / step_)), 2);
  low_ = glm::vec2(size_) * (-step_ / 2);
  const glm::dvec3 level =
      scene.space.centre + glm::dvec3(0, height_ + kHairline / 2, 0) / scene.space.scale;
  const glm::dvec3 corner = glm::dvec3(low_.x, 0, low_.y) / scene.space.scale;
  rectangle_ = {level + corner, level - corner};

  const auto bvh = scene.build_bvh();
  const kernel::World world = scene.world(bvh.get());
  const float max_distance = scene.space.max_distance(settings.max_distance);
  const auto pixel_of = [&](size_t i) {
    return glm::ivec2(static_cast<int>(i) % size_.x, static_cast<int>(i) / size_.x);
  };
  open_.resize(static_cast<size_t>(size_.x) * static_cast<size_t>(size_.y));
  parallel_for_batched(open_.size(), [&](size_t i) {
    const glm::vec2 p = low_ + (glm::vec2(pixel_of(i)) + 0.5F) * step_;
    open_[i] = trace_openness(world, {p.x, height_, p.y}, max_distance, static_cast<uint32_t>(i));
  });

  // A tent filter removes the noise.
  std::vector<float> smooth(open_.size());
  for (size_t i = 0; i < smooth.size(); ++i) {
    const glm::ivec2 pixel = pixel_of(i);
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x)
        smooth[i] +=
            at(pixel + glm::ivec2(x, y)) * static_cast<float>((2 - x * x) * (2 - y * y)) / 16;
    }
    const glm::vec2 inside =
        glm::smoothstep(0.0F, rim * 0.6F, glm::vec2(glm::min(pixel, size_ - 1 - pixel)) * step_);
    smooth[i] = glm::mix(1.0F, smooth[i], inside.x * inside.y);
  }
  open_ = std::move(smooth);
}

float GroundShadow::at(glm::ivec2 pixel) const {
  const glm::uvec2 inside = glm::clamp(pixel, glm::ivec2(0), size_ - 1);
  return open_[inside.y * static_cast<size_t>(size_.x) + inside.x];
}

float GroundShadow::openness(glm::vec3 position) const {
  const glm::vec2 place = glm::clamp((glm::vec2(position.x, position.z) - low_) / step_ - 0.5F,
                                     glm::vec2(0), glm::vec2(size_));
  const glm::ivec2 texel(place);
  const glm::vec2 fraction = glm::fract(place);
  return glm::mix(glm::mix(at(texel), at(texel + glm::ivec2(1, 0)), fraction.x),
                  glm::mix(at(texel + glm::ivec2(0, 1)), at(texel + 1), fraction.x), fraction.y);
}

Picture GroundShadow::to_picture() const {
  Picture picture{size_.x, size_.y, 4, Bytes(4 * open_.size())};
  for (size_t i = 0; i < open_.size(); ++i)
    picture.bytes[4 * i + 3] =
        static_cast<uint8_t>(std::lround(255 * kernel::saturate(1 - open_[i])));
  return picture;
}

}  // namespace vbake
