#include "bake/setup/dark_parts.h"

#include <map>

#include "bake/parallel.h"
#include "kernels/sobol_table.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

constexpr uint32_t kProbeRays = 32768;
constexpr float kNearlyBlack = 0.02F;  // relative to the 90th percentile of the seen light
// A part with less than one in this many of the seen points is only a sliver in a gap.
constexpr size_t kSliverRatio = 1000;

kernel::Ray make_probe_ray(uint32_t index) {
  const auto number = [&](uint32_t dimension) {
    return kernel::sobol_number(kernel::sobol_table().data(), 0, index, dimension);
  };
  const kernel::Vec3 up = kernel::sample_uniform_hemisphere(number(0), number(1));
  const kernel::Vec3 back{up.x, up.z, up.y};
  kernel::Vec3 disc = kernel::sample_cosine_hemisphere(number(2), number(3));
  disc.z = 1;
  return {kernel::local_to_world(back, back.z < 0 ? -1 : 1, disc) * 0.501F, 0, back * -1, 1.01F, 1};
}

}  // namespace

std::vector<SeenPoint> find_seen_points(const Mesh& mesh, const kernel::SceneBvh& bvh) {
  std::vector<kernel::Hit> hits(kProbeRays);
  parallel_for_batched(hits.size(), [&](size_t i) {
    kernel::Ray ray = make_probe_ray(static_cast<uint32_t>(i));
    kernel::Hit& hit = hits[i] = kernel::closest_hit(bvh.bvhs(), kernel::kCastsSolid, &ray);
    while (hit.triangle != VB_NONE && !mesh.has_sites(mesh.triangles[hit.triangle])) {
      ray.start = hit.distance + 10 * kHairline;
      hit = kernel::closest_hit(bvh.bvhs(), kernel::kCastsSolid, &ray);
    }
    if (hit.triangle != VB_NONE &&
        kernel::dot(kernel::load_vec3(mesh.triangles[hit.triangle].normal), ray.direction) > 0)
      hit.triangle = VB_NONE;
  });
  std::vector<SeenPoint> points;
  for (const kernel::Hit& hit : hits) {
    if (hit.triangle == VB_NONE) continue;
    const kernel::Triangle& triangle = mesh.triangles[hit.triangle];

    points.push_back({mesh.surface_parts[triangle.surface],
                      std::to_array(triangle.vertex),
                      {1 - hit.u - hit.v, hit.u, hit.v}});
  }
  return points;
}

std::vector<SeenLight> read_seen_light(std::span<const SeenPoint> points,
                                       std::span<const uint32_t> vertices,
                                       const VertexArray& light) {
  const size_t width = light.width();
  std::vector<SeenLight> seen;
  for (const SeenPoint& point : points) {
    if (!std::ranges::binary_search(vertices, point.vertices[0])) continue;
    float level = 0;
    for (size_t corner = 0; corner < 3; ++corner) {
      const auto place =
          std::ranges::lower_bound(vertices, point.vertices[corner]) - vertices.begin();
      const float* values = &light.values[static_cast<size_t>(place) * width];
      level += point.weights[corner] * *std::max_element(values, values + width);
    }
    seen.push_back({point.part, level});
  }
  return seen;
}

std::vector<uint32_t> find_dark_parts(std::vector<SeenLight> points) {
  if (points.empty()) return {};
  const auto bright = points.begin() + std::ssize(points) * 9 / 10;
  std::ranges::nth_element(points, bright, {}, &SeenLight::level);
  const float black = kNearlyBlack * bright->level;

  std::map<uint32_t, size_t> seen;
  std::map<uint32_t, size_t> dark;
  for (const SeenLight& point : points) {
    ++seen[point.part];
    if (point.level <= black) ++dark[point.part];
  }
  std::vector<uint32_t> parts;
  for (const auto& [part, count] : dark) {
    if (2 * count > seen[part] && count * kSliverRatio > points.size()) parts.push_back(part);
  }
  std::ranges::stable_sort(parts, std::greater(), [&](uint32_t part) { return dark[part]; });
  return parts;
}

}  // namespace vbake
