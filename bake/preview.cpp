#include "bake/preview.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

#include "bake/ground_shadow.h"
#include "bake/parallel.h"
#include "kernels/visibility.h"

namespace vbake {
namespace {

constexpr int kPanelWidth = 800;
constexpr int kPanelHeight = 520;
constexpr float kHalfWidth = 0.3F;  // tangent of half the field of view
constexpr float kHalfHeight = kHalfWidth * kPanelHeight / kPanelWidth;
constexpr float kBackdrop = 0.42F;
constexpr float kGlassSheen = 0.06F;  // without it, a clear window would not show
constexpr float kWhite = 0.85F;       // what the brightest light is shown as

// A rotated grid.
constexpr std::array<std::array<float, 2>, 4> kSubpixels{
    {{0.375F, 0.125F}, {0.875F, 0.375F}, {0.625F, 0.875F}, {0.125F, 0.625F}}};

class PreviewCamera {
 public:
  // As close as shows every triangle, from the side that most of a flat asset faces.
  explicit PreviewCamera(const Mesh& mesh) {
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
    return {to_kernel(eye_), 0, to_kernel(d), VB_FAR, 1};
  }

 private:
  glm::vec3 back_ = glm::normalize(glm::vec3(0.72F, 0.34F, 0.8F));
  glm::vec3 right_{};
  glm::vec3 up_{};
  glm::vec3 eye_{};
};

const VertexArray& light_to_show(const VertexData& data) {
  const std::string illumination = name_of(Output::kIllumination);
  return data.at(data.contains(illumination) ? illumination : name_of(Output::kAo));
}

// So that nearly all that is seen fits the picture's range, however bright a lamp's housing is.
float choose_exposure(const std::vector<glm::vec3>& plain) {
  std::vector<float> ranked;
  ranked.reserve(plain.size());
  for (const glm::vec3 light : plain) ranked.push_back(kernel::brightest(to_kernel(light)));
  if (ranked.empty()) return 1;
  const auto brightest = ranked.begin() + static_cast<ptrdiff_t>(ranked.size() * 97 / 100);
  std::nth_element(ranked.begin(), brightest, ranked.end());
  return *brightest > 0 ? kWhite / *brightest : 1;
}

// The asset alone, with what casts no shadow in view all the same.
KernelScene keep_what_shows(KernelScene scene) {
  Mesh& mesh = scene.mesh;
  std::erase_if(mesh.triangles, [&](const kernel::Triangle& t) { return !mesh.has_sites(t); });
  for (kernel::Surface& surface : mesh.surfaces) {
    const bool solid =
        surface.transmission == 0 && (surface.flags & (kernel::kBlended | kernel::kCutOut)) == 0;
    surface.casting = solid ? kernel::kCastsSolid : kernel::kCastsLayer;
  }
  return scene;
}

struct Shades {
  glm::vec3 colored{0};
  glm::vec3 plain{0};
  glm::vec3 backdrop{0};  // which takes no exposure
};

class Shader {
 public:
  Shader(KernelScene scene, const VertexData& data, const Settings& settings)
      : scene_(keep_what_shows(std::move(scene))),
        tree_(scene_.build_tree()),
        world_(scene_.world(tree_.get())),
        light_(light_to_show(data)) {
    if (settings.ground) ground_.emplace(scene_, settings, 2.5, 110);
  }

  const Mesh& mesh() const { return scene_.mesh; }

  Shades shade(kernel::Ray ray) const {
    if (ground_ && ray.direction.y < 0 && ray.origin.y > ground_->height())
      ray.end = (ground_->height() - ray.origin.y) / ray.direction.y;
    const kernel::Hit solid = kernel::closest_hit(world_.trees, kernel::kCastsSolid, &ray);
    Shades shades;
    glm::vec3 passed(1);
    // A decal may lie exactly on its surface.
    ray.end = solid.distance + 10 * VB_LIFT;
    for (uint32_t layer = 0; layer < VB_MAX_LAYERS; ++layer) {
      const kernel::Hit hit = kernel::closest_hit(world_.trees, kernel::kCastsLayer, &ray);
      if (hit.triangle == VB_NONE) break;
      add_surface(hit, passed, shades);
      kernel::step_past(&ray, &hit);
    }
    if (solid.triangle != VB_NONE) {
      add_surface(solid, passed, shades);
    } else {
      const bool on_ground = solid.distance < VB_FAR;
      shades.backdrop =
          passed * kBackdrop *
          (on_ground ? ground_->openness(from_kernel(ray.origin + ray.direction * ray.end)) : 1);
    }
    return shades;
  }

 private:
  glm::vec3 light_at(uint32_t vertex) const {
    return light_.shape.empty() ? glm::vec3(light_.values[vertex])
                                : Mesh::to_glm(&light_.values[size_t{3} * vertex]);
  }

  void add_surface(const kernel::Hit& hit, glm::vec3& passed, Shades& shades) const {
    const kernel::Triangle& triangle = world_.triangles[hit.triangle];
    const kernel::Vec3 at = kernel::point_of_hit(&hit);
    const glm::vec3 light = light_at(triangle.vertex[0]) * at.x +
                            light_at(triangle.vertex[1]) * at.y +
                            light_at(triangle.vertex[2]) * at.z;
    const kernel::Scatter scatter = kernel::scatter_at(&world_, &triangle, at);
    const float sheen = kGlassSheen * world_.surfaces[triangle.surface].transmission;
    const float through = kernel::brightest(scatter.passed) * (1 - sheen);
    shades.colored += passed * (light * (from_kernel(scatter.reflected) + sheen) +
                                from_kernel(kernel::emission_at(&world_, &triangle, at)));
    const float cover = world_.surfaces[triangle.surface].transmission > 0 ? sheen : 1 - through;
    shades.plain += passed * light * cover;
    passed *= from_kernel(scatter.passed) * (1 - sheen);
  }

  KernelScene scene_;
  std::unique_ptr<kernel::RayTree> tree_;
  kernel::World world_;
  const VertexArray& light_;
  std::optional<GroundShadow> ground_;
};

float measure_exposure(const Shader& shader, const PreviewCamera& camera) {
  std::vector<glm::vec3> seen;
  for (int y = 0; y < kPanelHeight; y += 4) {
    for (int x = 0; x < kPanelWidth; x += 4) {
      const Shades shades =
          shader.shade(camera.ray_through(static_cast<float>(x), static_cast<float>(y)));
      if (shades.backdrop == glm::vec3(0)) seen.push_back(shades.plain);
    }
  }
  return choose_exposure(seen);
}

void put_pixel(Picture& picture, size_t x, size_t y, glm::vec3 linear) {
  const glm::vec3 encoded = glm::convertLinearToSRGB(glm::clamp(linear, 0.0F, 1.0F));
  uint8_t* pixel = &picture.bytes[3 * (y * static_cast<size_t>(picture.width) + x)];
  for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>(std::lround(encoded[c] * 255));
}

}  // namespace

Picture render_preview(KernelScene scene, const VertexData& data, const Settings& settings) {
  const Shader shader(std::move(scene), data, settings);
  const PreviewCamera camera(shader.mesh());
  const float exposure = measure_exposure(shader, camera);
  Picture picture{2 * kPanelWidth, kPanelHeight, 3, Bytes(size_t{6} * kPanelWidth * kPanelHeight)};
  parallel_for(kPanelHeight, [&](size_t y) {
    for (size_t x = 0; x < kPanelWidth; ++x) {
      Shades sum;
      for (const auto& [dx, dy] : kSubpixels) {
        const Shades shades = shader.shade(
            camera.ray_through(static_cast<float>(x) + dx, static_cast<float>(y) + dy));
        sum.colored +=
            glm::min(shades.colored * exposure + shades.backdrop, 1.0F) / float{kSubpixels.size()};
        sum.plain +=
            glm::min(shades.plain * exposure + shades.backdrop, 1.0F) / float{kSubpixels.size()};
      }
      put_pixel(picture, x, y, sum.colored);
      put_pixel(picture, kPanelWidth + x, y, sum.plain);
    }
  });
  return picture;
}

}  // namespace vbake
