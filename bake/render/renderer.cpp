#include "bake/render/renderer.h"

#include <glm/gtc/color_space.hpp>

#include "bake/parallel.h"
#include "kernels/transport/visibility.h"

namespace vbake {
namespace {

constexpr double kHalfWidth = 0.3;   // tangent of half the field of view
constexpr double kFrameFill = 0.88;  // the share of the picture that the asset spans
constexpr float kBackdrop = 0.42F;
constexpr float kGlassSheen = 0.06F;  // without it, a clear window would not show
constexpr float kWhite = 0.85F;       // the exposure maps the 97th percentile of the light to this
constexpr float kShoulder = 0.75F;    // brighter light is rolled off towards 1
constexpr float kEdgeWidth = 0.8F;    // in pixels

// Rotated-grid supersampling.
constexpr std::array<std::array<double, 2>, 4> kSubpixels{
    {{0.375, 0.125}, {0.875, 0.375}, {0.625, 0.875}, {0.125, 0.625}}};

// Drops the blockers, and makes surfaces that cast no shadow visible to camera rays.
KernelScene prepare_for_camera_rays(KernelScene scene) {
  Mesh& mesh = scene.mesh;
  std::erase_if(mesh.triangles, [&](const kernel::Triangle& t) { return !mesh.has_sites(t); });
  for (kernel::Surface& surface : mesh.surfaces) {
    const bool solid =
        surface.transmission == 0 && (surface.flags & (kernel::kBlended | kernel::kCutOut)) == 0;
    surface.casting = solid ? kernel::kCastsSolid : kernel::kCastsLayer;
    if ((surface.flags & kernel::kNotDrawn) != 0) surface.casting = kernel::kCastsNothing;
  }
  return scene;
}

glm::vec3 tone_map(glm::vec3 light) {
  const glm::vec3 excess = glm::max(light - kShoulder, 0.0F) / (1 - kShoulder);
  return glm::min(light, kShoulder) + (1 - kShoulder) * (1.0F - glm::exp(-excess));
}

// Writes an sRGB pixel. NaN shows as magenta.
void put_pixel(glm::vec3 linear, uint8_t* pixel) {
  if (glm::any(glm::isnan(linear))) linear = {1, 0, 1};
  const glm::vec3 encoded = glm::convertLinearToSRGB(glm::clamp(linear, 0.0F, 1.0F));
  for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>(std::lround(encoded[c] * 255));
}

}  // namespace

Renderer::Renderer(KernelScene scene, const Settings& settings)
    : scene_(prepare_for_camera_rays(std::move(scene))),
      bvh_(scene_.build_bvh()),
      world_(scene_.world(bvh_.get())),
      back_to_back_(scene_.mesh) {
  if (settings.ground) ground_.emplace(scene_, settings, 2.5, 110);
}

glm::dvec3 Renderer::default_view_direction() const {
  const glm::dvec3 back = glm::normalize(glm::dvec3(0.72, 0.34, 0.8));
  double facing = 0;
  for (const kernel::Triangle& triangle : scene_.mesh.triangles)
    facing += (glm::dot(glm::dvec3(from_kernel(triangle.normal)), back) + 0.3) *
              scene_.mesh.area(triangle);
  return facing < 0 ? -back : back;
}

CameraView Renderer::frame_asset(glm::dvec3 back, Resolution size) const {
  Camera camera;
  camera.position = space().centre;
  camera.forward = -back;
  if (std::abs(back.y) == 1) camera.up = glm::dvec3(-back.y, 0, 0);  // a car's length lies across
  CameraView view(camera, space(), 1);
  view.half_size = kHalfWidth * glm::dvec2(size.width, size.height) /
                   static_cast<double>(std::max(size.width, size.height));
  // The eye must lie behind each of the four planes that touch the asset at the view's edges.
  glm::dvec4 reach(-VB_FAR);
  const glm::dvec4 slopes =
      glm::dvec4(view.half_size.x, view.half_size.x, view.half_size.y, view.half_size.y) *
      kFrameFill;
  for (const kernel::Triangle& triangle : scene_.mesh.triangles) {
    for (const uint32_t vertex : triangle.vertex) {
      const glm::dvec3 p = scene_.mesh.position(vertex);
      const double x = glm::dot(p, view.right);
      const double y = glm::dot(p, view.up);
      reach = glm::max(reach, glm::dvec4(x, -x, y, -y) - slopes * glm::dot(p, view.forward));
    }
  }
  const double distance = std::max((reach.x + reach.y) / slopes.x, (reach.z + reach.w) / slopes.z);
  view.eye =
      (view.right * (reach.x - reach.y) + view.up * (reach.z - reach.w) - view.forward * distance) /
      2.0;
  return view;
}

float Renderer::measure_exposure(const VertexColors& coloring,
                                 std::span<const CameraView> views) const {
  constexpr int kSide = 128;
  std::vector<float> seen;
  for (const CameraView& view : views) {
    for (int i = 0; coloring.is_light && i < kSide * kSide; ++i) {
      const Shade found =
          shade(coloring, false,
                view.ray_through(
                    (glm::dvec2(glm::ivec2(i % kSide, i / kSide)) + 0.5) * (2.0 / kSide) - 1.0, 1));
      const float level = kernel::max_component(to_kernel(found.surface));
      if (found.backdrop == glm::vec3(0) && std::isfinite(level)) seen.push_back(level);
    }
  }
  if (seen.empty()) return 1;
  const auto brightest = seen.begin() + static_cast<ptrdiff_t>(seen.size() * 97 / 100);
  std::nth_element(seen.begin(), brightest, seen.end());
  return *brightest > 0 ? kWhite / *brightest : 1;
}

void Renderer::render(const VertexColors& coloring, const CameraView& view, float exposure,
                      Resolution size, glm::uvec2 corner, Picture& picture) const {
  parallel_for(size.height, [&](size_t y) {
    for (size_t x = 0; x < size.width; ++x) {
      glm::vec3 sum(0);
      for (const auto& [dx, dy] : kSubpixels) {
        const glm::dvec2 place =
            (glm::dvec2(x, y) + glm::dvec2(dx, dy)) / glm::dvec2(size.width, size.height);
        const glm::dvec2 through(2 * place.x - 1, 1 - 2 * place.y);
        const kernel::Ray ray = view.ray_through(through, 1);
        const auto [surface, backdrop, solid] = shade(coloring, coloring.with_albedo, ray);
        const glm::vec3 color =
            coloring.is_light ? tone_map(surface * exposure + backdrop) : surface + backdrop;
        sum += is_new_.empty() || solid.triangle == VB_NONE
                   ? color
                   : add_edge(color, solid, ray,
                              view.ray_through(through + glm::dvec2(2.0 / size.width, 0), 1));
      }
      put_pixel(
          sum / float{kSubpixels.size()},
          &picture.bytes[3 * ((corner.y + y) * static_cast<size_t>(picture.width) + corner.x + x)]);
    }
  });
}

void Renderer::draw_edges(std::span<const NewVertex> new_vertices) {
  is_new_.resize(scene_.mesh.vertices.size());
  for (const NewVertex& vertex : new_vertices) is_new_[vertex.index] = true;
}

glm::vec3 Renderer::add_edge(glm::vec3 color, const kernel::Hit& hit, const kernel::Ray& ray,
                             const kernel::Ray& beside) const {
  const Mesh& mesh = scene_.mesh;
  const kernel::Triangle& triangle = mesh.triangles[hit.triangle];
  const glm::vec3 point = from_kernel(ray.origin + ray.direction * hit.distance);
  const float pixel =
      glm::distance(point, from_kernel(beside.origin + beside.direction * hit.distance));
  for (size_t corner = 0; corner < 3; ++corner) {
    const glm::vec3 across = glm::cross(mesh.edge(triangle, corner), from_kernel(ray.direction));
    if (std::abs(glm::dot(across, point - mesh.position(triangle.vertex[corner]))) >
        kEdgeWidth / 2 * pixel * glm::length(across))
      continue;
    const bool is_new =
        is_new_[triangle.vertex[corner]] || is_new_[triangle.vertex[(corner + 1) % 3]];
    return is_new ? glm::vec3(0.9F, 0.2F, 0) : glm::vec3(0, 0.04F, 0.25F);
  }
  return color;
}

Renderer::Shade Renderer::shade(const VertexColors& coloring, bool with_albedo,
                                kernel::Ray ray) const {
  const bool meets_ground = ground_ && ray.direction.y < 0 && ray.origin.y > ground_->height();
  ray.end = meets_ground
                ? std::min((ground_->height() - ray.origin.y) / ray.direction.y, VB_HORIZON)
                : VB_FAR;
  const kernel::Hit solid = kernel::closest_hit(world_.bvhs, kernel::kCastsSolid, &ray);
  Shade found{.solid = solid};
  glm::vec3 transmitted(1);
  kernel::Medium medium = kernel::no_medium();
  const kernel::LightPath still{};  // no wheel turns in a picture
  // A decal may lie exactly on its surface.
  ray.end = solid.distance * (1 + VB_ROUNDING) + 10 * kHairline;
  for (uint32_t layer = 0; layer < VB_MAX_LAYERS; ++layer) {
    const kernel::Hit hit = kernel::closest_hit(world_.bvhs, kernel::kCastsLayer, &ray);
    if (hit.triangle == VB_NONE) break;
    if (with_albedo)
      transmitted = from_kernel(
          kernel::absorb_up_to_hit(&world_, &still, &medium, to_kernel(transmitted), &ray, &hit));
    found.surface += shade_hit(coloring, with_albedo, ray, hit, transmitted);
    kernel::step_past(&world_, &ray, &hit);
  }
  if (solid.triangle != VB_NONE) {
    found.surface += shade_hit(coloring, with_albedo, ray, solid, transmitted);
  } else {
    found.backdrop =
        transmitted * kBackdrop *
        (meets_ground ? ground_->openness(from_kernel(ray.origin + ray.direction * ray.end)) : 1);
  }
  return found;
}

glm::vec3 Renderer::shade_hit(const VertexColors& coloring, bool with_albedo,
                              const kernel::Ray& ray, const kernel::Hit& hit,
                              glm::vec3& transmitted) const {
  const kernel::Triangle& triangle = world_.triangles[hit.triangle];
  const kernel::Vec3 at = kernel::barycentrics_of_hit(&hit);
  std::array shown = std::to_array(triangle.vertex);
  if (!scene_.mesh.meets_front(ray, hit)) shown = back_to_back_.find_copy(shown).value_or(shown);
  const glm::vec3 color =
      glm::mat3(coloring.colors[shown[0]], coloring.colors[shown[1]], coloring.colors[shown[2]]) *
      from_kernel(at);
  const kernel::Scatter scatter = kernel::scatter_at(&world_, &triangle, at);
  const float sheen = kGlassSheen * world_.surfaces[triangle.surface].transmission;
  const glm::vec3 through = from_kernel(scatter.transmitted) * (1 - sheen);
  const glm::vec3 reached = transmitted;
  if (with_albedo) {
    transmitted *= through;
    return reached * (color * (from_kernel(scatter.albedo) * scatter.diffuse + sheen) +
                      from_kernel(kernel::emission_at(&world_, &triangle, at)));
  }
  // Without albedo the picture shows raw values, which glass must not tint.
  const float cover = sheen > 0 ? sheen : 1 - kernel::max_component(to_kernel(through));
  transmitted *= 1 - cover;
  return reached * color * cover;
}

}  // namespace vbake
