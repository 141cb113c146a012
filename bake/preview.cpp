#include "bake/preview.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

#include "bake/ground_shadow.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr int kPanelWidth = 800;
constexpr int kPanelHeight = 520;
constexpr float kHalfWidth = 0.3F;  // tangent of half the field of view
constexpr float kHalfHeight = kHalfWidth * kPanelHeight / kPanelWidth;
constexpr float kBackdrop = 0.42F;
constexpr float kWhite = 0.85F;  // what the brightest light is shown as

// A rotated grid.
constexpr std::array<std::array<float, 2>, 4> kSubpixels{
    {{0.375F, 0.125F}, {0.875F, 0.375F}, {0.625F, 0.875F}, {0.125F, 0.625F}}};

class Camera {
 public:
  // As close as shows every triangle, from the side that most of a flat asset faces.
  explicit Camera(const Mesh& mesh) {
    glm::dvec3 facing(0);
    double area = 0;
    for (const kernel::Triangle& triangle : mesh.triangles) {
      facing += glm::dvec3(Mesh::to_glm(triangle.normal)) * mesh.area(triangle);
      area += mesh.area(triangle);
    }
    if (glm::dot(facing, glm::dvec3(back_)) < -0.3 * area) back_ = -back_;
    right_ = glm::normalize(glm::cross(glm::vec3(0, 1, 0), back_));
    up_ = glm::cross(back_, right_);

    // The eye must lie behind each of the four planes that touch the asset at the view's edges.
    glm::vec4 reach(-VB_FAR);
    const glm::vec4 slopes = glm::vec4(kHalfWidth, kHalfWidth, kHalfHeight, kHalfHeight) * 0.88F;
    for (const kernel::Triangle& triangle : mesh.triangles) {
      for (const uint32_t vertex : triangle.vertex) {
        const glm::vec3 p = mesh.position(vertex);
        const float x = glm::dot(p, right_);
        const float y = glm::dot(p, up_);
        reach = glm::max(reach, glm::vec4(x, -x, y, -y) + slopes * glm::dot(p, back_));
      }
    }
    const float distance = std::max((reach.x + reach.y) / slopes.x, (reach.z + reach.w) / slopes.z);
    eye_ = (right_ * (reach.x - reach.y) + up_ * (reach.z - reach.w) + back_ * distance) / 2.0F;
  }

  kernel::Ray ray_through(float x, float y) const {
    const glm::vec3 d = glm::normalize(right_ * (2 * x / kPanelWidth - 1) * kHalfWidth +
                                       up_ * (1 - 2 * y / kPanelHeight) * kHalfHeight - back_);
    return {{eye_.x, eye_.y, eye_.z}, 0, {d.x, d.y, d.z}, VB_FAR};
  }

 private:
  glm::vec3 back_ = glm::normalize(glm::vec3(0.72F, 0.34F, 0.8F));
  glm::vec3 right_{};
  glm::vec3 up_{};
  glm::vec3 eye_{};
};

// Scaled so that all but the brightest hundredth of the vertices fit the picture's range.
std::vector<glm::vec3> expose_light(const VertexData& data) {
  const std::string illumination = name_of(Output::kIllumination);
  const VertexArray& array =
      data.at(data.contains(illumination) ? illumination : name_of(Output::kAo));
  std::vector<float> ranked = array.values;
  const auto brightest = ranked.begin() + static_cast<ptrdiff_t>(ranked.size() * 99 / 100);
  std::nth_element(ranked.begin(), brightest, ranked.end());
  const float exposure = *brightest > 0 ? kWhite / *brightest : 1;

  std::vector<glm::vec3> light;
  for (size_t i = 0; i < array.values.size(); i += array.width()) {
    light.push_back(
        (array.width() == 3 ? Mesh::to_glm(&array.values[i]) : glm::vec3(array.values[i])) *
        exposure);
  }
  return light;
}

struct Shades {
  glm::vec3 colored{0};
  glm::vec3 plain{0};
};

class Shader {
 public:
  Shader(const Scene& scene, const VertexData& data, const Settings& settings)
      : mesh_(build_mesh(scene)),
        tree_(mesh_.vertices, mesh_.triangles, kernel::best_isa(), thread_count()),
        light_(expose_light(data)) {
    if (settings.ground) ground_.emplace(mesh_, tree_, *settings.ground);
  }

  const Mesh& mesh() const { return mesh_; }

  Shades shade(kernel::Ray ray) const {
    const glm::vec3 origin = Mesh::to_glm(ray.origin);
    const glm::vec3 direction = Mesh::to_glm(ray.direction);
    if (ground_ && direction.y < 0 && origin.y > ground_->height())
      ray.end = (ground_->height() - origin.y) / direction.y;
    const kernel::Hit hit = tree_.closest_hit(ray);
    if (hit.triangle == VB_NONE) {
      const glm::vec3 backdrop(
          kBackdrop * (ray.end < VB_FAR ? ground_->openness(origin + direction * ray.end) : 1));
      return {backdrop, backdrop};
    }
    const kernel::Triangle& triangle = mesh_.triangles[hit.triangle];
    const glm::vec3 light = light_[triangle.vertex[0]] * (1 - hit.u - hit.v) +
                            light_[triangle.vertex[1]] * hit.u + light_[triangle.vertex[2]] * hit.v;
    const kernel::Vec4& albedo = mesh_.albedos[triangle.part];
    return {light * glm::vec3(albedo.x, albedo.y, albedo.z), light};
  }

 private:
  Mesh mesh_;
  kernel::RayTree tree_;
  std::vector<glm::vec3> light_;
  std::optional<GroundShadow> ground_;
};

void put_pixel(Picture& picture, size_t x, size_t y, glm::vec3 linear) {
  const glm::vec3 encoded = glm::convertLinearToSRGB(glm::clamp(linear, 0.0F, 1.0F));
  uint8_t* pixel = &picture.rgb[3 * (y * static_cast<size_t>(picture.width) + x)];
  for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>(std::lround(encoded[c] * 255));
}

}  // namespace

Picture render_preview(const Scene& scene, const VertexData& data, const Settings& settings) {
  const Shader shader(scene, data, settings);
  const Camera camera(shader.mesh());
  Picture picture{2 * kPanelWidth, kPanelHeight, Bytes(size_t{6} * kPanelWidth * kPanelHeight)};
  parallel_for(kPanelHeight, [&](size_t y) {
    for (size_t x = 0; x < kPanelWidth; ++x) {
      Shades sum;
      for (const auto& [dx, dy] : kSubpixels) {
        const Shades shades = shader.shade(
            camera.ray_through(static_cast<float>(x) + dx, static_cast<float>(y) + dy));
        sum.colored += shades.colored / float{kSubpixels.size()};
        sum.plain += shades.plain / float{kSubpixels.size()};
      }
      put_pixel(picture, x, y, sum.colored);
      put_pixel(picture, kPanelWidth + x, y, sum.plain);
    }
  });
  return picture;
}

}  // namespace vbake
