// Finds which vertices and triangles are seen, with rays, since the rasteriser is too coarse for
// that.
#pragma once

#include <atomic>

#include "bake/cull/cull_scene.h"

namespace vbake {

// Any number of threads may count and mark at once. The results do not depend on their order.
class VisibilityTracer {
 public:
  VisibilityTracer(const CullScene& scene, kernel::Isa isa);

  // Adds 1 to the count of each vertex of `parts` that `view` sees.
  void count_vertices(const CameraView& view, std::span<const uint32_t> parts);

  // These mark triangles as seen: by a ray through each pixel of a view, by rays from points on a
  // triangle back to each view, and by rays from a triangle that escape the scene.
  void mark_through_pixels(const CameraView& view, Resolution pixels);
  void mark_if_seen_by(std::span<const CameraView> views, uint32_t triangle);
  void mark_if_seen_from_outside(uint32_t triangle);

  void mark_kept_parts();

  // Each returns the results so far, and resets them.
  std::vector<uint32_t> take_vertex_counts();
  std::vector<uint8_t> take_marks();
  uint64_t take_rays() { return rays_.exchange(0); }

 private:
  // True if the ray is unoccluded beyond `skip` in at least one of its levels of detail.
  bool is_unoccluded(kernel::Ray ray, float skip) const;

  glm::vec3 point_on(uint32_t triangle, kernel::Vec3 at) const;
  glm::vec3 area_vector_of(uint32_t triangle) const;
  bool is_marked(uint32_t triangle) { return std::atomic_ref(marks_[triangle]).load() != 0; }
  void mark(uint32_t triangle) { std::atomic_ref(marks_[triangle]).store(1); }

  const CullScene& scene_;
  kernel::SceneBvh bvh_;
  double mean_area_ = 0;
  std::vector<uint32_t> vertex_counts_;
  std::vector<uint8_t> marks_;
  std::atomic<uint64_t> rays_ = 0;
};

}  // namespace vbake
