#include "bake/setup/prober.h"

#include "kernels/cpu/survey_points.h"
#include "kernels/cpu/trace_block.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

// Each point is a site of its own.
kernel::BlockToTrace make_block_of_points(std::span<const MeshPoint> points, uint32_t seed) {
  kernel::BlockToTrace block{.patches = {}, .seed = seed};
  for (const MeshPoint& point : points) {
    const uint32_t site = block.sites++;
    block.patches.push_back({point.triangle, {site, site, site}, {1, 0, 0}, 0, 0, 0, 0});
    block.places.push_back(point.at);
  }
  return block;
}

}  // namespace

Prober::Prober(const KernelScene& scene, const kernel::World& world, kernel::Isa isa, glm::vec3 sky)
    : surfaces_(scene.mesh.surfaces), world_(world), isa_(isa), sky_(to_kernel(sky)) {
  for (kernel::Surface& surface : surfaces_) surface.sample_factor = 1;
  world_.surfaces = surfaces_.data();
  world_.constants.row = lay_out_row(scene, 1, false);
}

std::vector<float> Prober::look(std::span<const MeshPoint> points, uint32_t seed) const {
  const kernel::BlockToTrace block = make_block_of_points(points, seed);
  std::vector<kernel::Samples> samples;
  samples.reserve(points.size());
  for (uint32_t p = 0; p < points.size(); ++p)
    samples.push_back({.patch = &block.patches[p],
                       .seed = block.seed_of(p),
                       .end = 1,
                       .place = &block.places[p]});
  const auto front = std::make_unique<kernel::Wavefront>(world_, isa_);
  uint64_t rays = 0;
  std::vector<float> seen(points.size());
  std::ranges::transform(kernel::look_around(*front, samples, rays), seen.begin(),
                         &kernel::Sight::seen);
  for (const kernel::Eye& eye : std::span(world_.eyes, world_.constants.eyes)) {
    const std::vector<float> angles = kernel::look_from_eye(*front, samples, eye, rays);
    for (size_t p = 0; p < seen.size(); ++p) seen[p] += eye.weight * angles[p];
  }
  rays_ += rays;
  return seen;
}

std::vector<ProbedLight> Prober::trace(std::span<const MeshPoint> points, uint32_t paths,
                                       uint32_t seed) const {
  kernel::BlockToTrace block = make_block_of_points(points, seed);
  block.samples = static_cast<float>(paths);
  std::vector<kernel::Vec4> scratch;
  kernel::TracedBlock traced;
  kernel::trace_block(world_, isa_, block, scratch, traced);
  rays_ += traced.rays;

  const kernel::RowLayout& layout = world_.constants.row;
  const auto light_of = [&](const kernel::Vec4* row) {
    return glm::vec4(from_kernel(kernel::light_of_sky(&layout, sky_, row) +
                                 kernel::light_of_groups(&layout, row)),
                     row[0].w / VB_SH_CONSTANT);
  };
  std::vector<ProbedLight> probed(points.size());
  std::vector<kernel::Vec4> differences(layout.columns);
  for (const std::vector<kernel::Vec4>& rows : traced.light) {
    for (size_t p = 0; p < probed.size(); ++p) {
      const kernel::Vec4* row = &rows[p * layout.columns];
      for (uint32_t i = 0; i < kernel::count_differences(&layout); ++i)
        differences[kernel::light_of_difference(&layout, i)] = row[layout.first_difference + i];
      probed[p].light += light_of(row);
      probed[p].noise += light_of(differences.data());
    }
  }
  return probed;
}

}  // namespace vbake
