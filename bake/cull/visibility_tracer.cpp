#include "bake/cull/visibility_tracer.h"

#include <numbers>
#include <utility>

#include "bake/parallel.h"
#include "kernels/sobol_table.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

// A ray from a vertex skips this far, in diagonals, so as not to meet the vertex's own triangles.
constexpr float kVertexSkip = 1e-4F;
// A surface that lies closer than this over a triangle may lose the depth test, so it does not
// count as hiding the triangle.
constexpr float kTriangleSkip = 10 * kHairline;
constexpr uint32_t kPointsPerTriangle = 12;
// Every triangle gets this many escape rays, plus as many again for each mean triangle area that it
// covers.
constexpr double kEscapeRays = 512;

// The corners are tried first, since a mostly hidden triangle most often shows a corner.
kernel::Vec3 point_to_try(uint32_t triangle, uint32_t index) {
  if (index >= 3) return sobol_triangle_point(triangle, index - 3);
  return {index == 0 ? 0.98F : 0.01F, index == 1 ? 0.98F : 0.01F, index == 2 ? 0.98F : 0.01F};
}

}  // namespace

VisibilityTracer::VisibilityTracer(const CullScene& scene, kernel::Isa isa)
    : scene_(scene),
      bvh_({scene.vertices, scene.triangles, scene.surfaces}, {isa, thread_count()}),
      vertex_counts_(scene.vertices.size()),
      marks_(scene.triangles.size()) {
  const auto area = [&](size_t t) { return glm::length(area_vector_of(static_cast<uint32_t>(t))); };
  mean_area_ = parallel_sum(marks_.size(), area) / static_cast<double>(marks_.size());
}

bool VisibilityTracer::is_unoccluded(kernel::Ray ray, float skip) const {
  ray.start = skip;
  const uint32_t levels = ray.mask;
  return ray.end <= skip || std::ranges::any_of(scene_.levels, [&](uint32_t level) {
           ray.mask = level & levels;
           return ray.mask != 0 && !kernel::any_hit(bvh_.bvhs(), kernel::kCastsSolid, &ray);
         });
}

void VisibilityTracer::mark_kept_parts() {
  for (uint32_t t = 0; t < marks_.size(); ++t) {
    if (std::ranges::binary_search(scene_.kept_parts, scene_.triangles[t].surface)) mark(t);
  }
}

glm::vec3 VisibilityTracer::point_on(uint32_t triangle, kernel::Vec3 at) const {
  const auto corner = [&](int c) {
    return from_kernel(scene_.vertices[scene_.triangles[triangle].vertex[c]].position);
  };
  return corner(0) + (corner(1) - corner(0)) * at.y + (corner(2) - corner(0)) * at.z;
}

glm::vec3 VisibilityTracer::area_vector_of(uint32_t triangle) const {
  const glm::vec3 apex = point_on(triangle, {1, 0, 0});
  return glm::cross(point_on(triangle, {0, 1, 0}) - apex, point_on(triangle, {0, 0, 1}) - apex);
}

void VisibilityTracer::count_vertices(const CameraView& view, std::span<const uint32_t> parts) {
  uint64_t rays = 0;
  for (const uint32_t part : parts) {
    const Range vertices = scene_.part_vertices[part];
    for (uint32_t v = vertices.first; v < vertices.end(); ++v) {
      const auto ray = view.ray_back_from(from_kernel(scene_.vertices[v].position),
                                          scene_.surfaces[part].levels);
      if (!ray) continue;
      ++rays;
      if (is_unoccluded(*ray, kVertexSkip)) ++std::atomic_ref(vertex_counts_[v]);
    }
  }
  rays_ += rays;
}

void VisibilityTracer::mark_through_pixels(const CameraView& view, Resolution pixels) {
  const glm::dvec2 step = 2.0 / glm::dvec2(pixels.width, pixels.height);
  for (const uint32_t level : scene_.levels) {
    parallel_for(pixels.height, [&](size_t y) {
      for (uint32_t x = 0; x < pixels.width; ++x) {
        kernel::Ray ray = view.ray_through((glm::dvec2(x, y) + 0.5) * step - 1.0, level);
        const kernel::Hit solid = kernel::closest_hit(bvh_.bvhs(), kernel::kCastsSolid, &ray);
        if (solid.triangle != VB_NONE) mark(solid.triangle);
        ray.end = solid.distance + kTriangleSkip;
        for (kernel::Hit layer;
             (layer = kernel::closest_hit(bvh_.bvhs(), kernel::kCastsLayer, &ray)).triangle !=
             VB_NONE;) {
          mark(layer.triangle);
          ray.start = layer.distance * (1 + 1e-6F) + kHairline;
        }
      }
    });
    rays_ += uint64_t{pixels.width} * pixels.height;
  }
}

void VisibilityTracer::mark_if_seen_by(std::span<const CameraView> views, uint32_t triangle) {
  const uint32_t level = scene_.surfaces[scene_.triangles[triangle].surface].levels;
  uint64_t rays = 0;
  for (uint32_t p = 0; p < kPointsPerTriangle && !is_marked(triangle); ++p) {
    const glm::vec3 point = point_on(triangle, point_to_try(triangle, p));
    const auto sees = [&](const CameraView& view) {
      const auto ray = view.ray_back_from(point, level);
      if (ray) ++rays;
      return ray && is_unoccluded(*ray, kTriangleSkip);
    };
    if (std::ranges::any_of(views, sees)) mark(triangle);
  }
  rays_ += rays;
}

// Rays are cosine-weighted on both sides of the triangle, which is how random lines from outside
// arrive.
void VisibilityTracer::mark_if_seen_from_outside(uint32_t triangle) {
  const glm::dvec3 area = area_vector_of(triangle);
  if (glm::length(area) == 0) return;
  const kernel::Vec3 normal = to_kernel(glm::normalize(area));
  const uint32_t level = scene_.surfaces[scene_.triangles[triangle].surface].levels;
  const auto count =
      static_cast<uint32_t>(std::min(kEscapeRays * (1 + glm::length(area) / mean_area_), 1e9));
  const uint32_t* table = kernel::sobol_table().data();
  const uint32_t seed = kernel::mix_bits(triangle);
  uint32_t rays = 0;
  while (rays < count && !is_marked(triangle)) {
    const uint32_t index = rays / 2;
    const kernel::Vec3 side = normal * (rays++ % 2 == 0 ? 1.0F : -1.0F);
    const kernel::Vec3 local_direction = kernel::sample_cosine_hemisphere(
        kernel::sobol_number(table, seed, index, 2), kernel::sobol_number(table, seed, index, 3));
    const kernel::Vec3 origin =
        to_kernel(point_on(triangle, sobol_triangle_point(seed, index))) + side * kHairline;
    if (is_unoccluded(
            {origin, 0, kernel::local_to_world(side, side.z < 0 ? -1 : 1, local_direction), VB_FAR,
             level},
            kTriangleSkip))
      mark(triangle);
  }
  rays_ += rays;
}

std::vector<uint32_t> VisibilityTracer::take_vertex_counts() {
  return std::exchange(vertex_counts_, std::vector<uint32_t>(vertex_counts_.size()));
}

std::vector<uint8_t> VisibilityTracer::take_marks() {
  return std::exchange(marks_, std::vector<uint8_t>(marks_.size()));
}

}  // namespace vbake
