// What the rasteriser is too coarse for, settled with rays: which vertices and triangles are seen.
#pragma once

#include <atomic>

#include "bake/cull/cull_scene.h"

namespace vbake {

// Any number of threads may add to it at once. What it finds does not depend on their order.
class VisibilityTracer {
 public:
  VisibilityTracer(const CullScene& scene, kernel::Isa isa);

  // Counts the view at each vertex of these parts that it sees.
  void count_vertices(const CameraView& view, std::span<const uint32_t> parts);

  // These mark the triangles that are seen: through each pixel of a view, by a view looking
  // straight at them, and from anywhere outside.
  void mark_through_pixels(const CameraView& view, Resolution pixels);
  void mark_if_seen_by(std::span<const CameraView> views, uint32_t triangle);
  void mark_if_seen_from_outside(uint32_t triangle);

  void mark_kept_parts();

  // Each hands over what was found, and begins again.
  std::vector<uint32_t> take_vertex_counts();
  std::vector<uint8_t> take_marks();
  uint64_t take_rays() { return rays_.exchange(0); }

 private:
  bool is_clear(kernel::Ray ray, float skip) const;  // in any one of its levels

  glm::vec3 point_on(uint32_t triangle, kernel::Vec3 at) const;
  glm::vec3 area_vector_of(uint32_t triangle) const;
  bool is_marked(uint32_t triangle) { return std::atomic_ref(marks_[triangle]).load() != 0; }
  void mark(uint32_t triangle) { std::atomic_ref(marks_[triangle]).store(1); }

  const CullScene& scene_;
  kernel::EmbreeBvh bvh_;
  double mean_area_ = 0;
  std::vector<uint32_t> vertex_counts_;
  std::vector<uint8_t> marks_;
  std::atomic<uint64_t> rays_ = 0;
};

}  // namespace vbake
