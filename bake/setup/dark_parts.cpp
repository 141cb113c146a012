#include "bake/setup/dark_parts.h"

#include <map>
#include <optional>

#include "bake/parallel.h"
#include "bake/scene/back_to_back.h"
#include "kernels/cpu/single_ray.h"
#include "kernels/sobol_table.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

constexpr uint32_t kProbeRays = 32768;
constexpr float kNearlyBlack = 0.02F;  // relative to the 90th percentile of the seen light
// A part with less than one in this many of the seen points is only a sliver in a gap.
constexpr size_t kSliverRatio = 1000;

bool is_front(Seen seen) { return seen == Seen::kFront || seen == Seen::kFrontBelowGround; }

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

kernel::Hit find_baked_hit(const Mesh& mesh, const kernel::World& world, kernel::Ray ray) {
  kernel::Hit hit = kernel::closest_hit(world.bvhs, kernel::kCastsSolid, &ray);
  while (hit.triangle != VB_NONE && !mesh.has_sites(mesh.triangles[hit.triangle])) {
    ray.start = hit.distance + 10 * kHairline;
    hit = kernel::closest_hit(world.bvhs, kernel::kCastsSolid, &ray);
  }
  return hit;
}

// Whether the front looks across some space to the sky, the ground or the front of another part.
bool has_open_front(const Mesh& mesh, const kernel::World& world, const MeshPoint& point) {
  const kernel::LightPath path =
      kernel::start_path(&world, &mesh.triangles[point.triangle], point.at, 0, 0);
  const kernel::Ray ray = kernel::make_ray(&world, &path, path.face_normal);
  const kernel::Hit hit = kernel::find_hit(&world, &path, kernel::kCastsSolid, ray);
  if (hit.distance < kOpenSpace) return false;
  return hit.triangle == VB_NONE || (kernel::hits_front(&world, &path, &ray, &hit) &&
                                     mesh.part_of(hit.triangle) != mesh.part_of(point.triangle));
}

Seen classify_hit(const Mesh& mesh, const kernel::World& world, const kernel::Ray& ray,
                  const kernel::Hit& hit) {
  const kernel::Vec3 at = kernel::barycentrics_of_hit(&hit);
  if (!mesh.meets_front(ray, hit))
    return has_open_front(mesh, world, {hit.triangle, at}) ? Seen::kBack : Seen::kBackOfShutFace;
  const bool is_below_ground =
      world.constants.has_ground != 0 &&
      mesh.point(mesh.triangles[hit.triangle], at).y < world.constants.ground_height - kHairline;
  return is_below_ground ? Seen::kFrontBelowGround : Seen::kFront;
}

void excuse_back_to_back_faces(const Mesh& mesh, std::span<SeenPoint> points) {
  // The search takes a sort of all vertices, which most assets can be spared.
  std::map<uint32_t, int> votes;
  for (const SeenPoint& point : points)
    votes[point.part] += point.seen == Seen::kBackOfShutFace ? 1 : -1;
  if (std::ranges::none_of(votes, [](const auto& vote) { return vote.second > 0; })) return;
  const BackToBackFaces faces(mesh);
  for (SeenPoint& point : points) {
    if (point.seen == Seen::kBackOfShutFace && faces.find_copy(point.vertices))
      point.seen = Seen::kBack;
  }
}

float find_black_level(std::span<const SeenLight> points) {
  std::vector<float> levels;
  for (const SeenLight& point : points) {
    if (is_front(point.seen)) levels.push_back(point.level);
  }
  if (levels.empty()) return 0;
  const auto bright = levels.begin() + std::ssize(levels) * 9 / 10;
  std::ranges::nth_element(levels, bright);
  return kNearlyBlack * *bright;
}

// Counts seen points.
struct Tally {
  size_t fronts = 0;
  size_t backs = 0;
  size_t dark_fronts = 0;
  size_t dark_backs = 0;
  size_t below_ground = 0;

  void add(Seen seen, bool is_dark) {
    ++(is_front(seen) ? fronts : backs);
    if (is_dark && is_front(seen)) ++dark_fronts;
    if (is_dark && seen == Seen::kBackOfShutFace) ++dark_backs;
    if (seen == Seen::kFrontBelowGround) ++below_ground;
  }
};

std::optional<Cause> explain_darkness(const Tally& part, const Tally& all) {
  if (2 * part.dark_backs > part.fronts + part.backs &&
      part.dark_backs * kSliverRatio > all.fronts + all.backs)
    return Cause::kDarkFromBehind;
  if (2 * part.dark_fronts > part.fronts && part.dark_fronts * kSliverRatio > all.fronts)
    return 2 * part.below_ground > part.dark_fronts ? Cause::kBelowGround : Cause::kDark;
  return {};
}

}  // namespace

std::vector<SeenPoint> find_seen_points(const Mesh& mesh, const kernel::World& world) {
  std::vector<std::optional<SeenPoint>> found(kProbeRays);
  parallel_for_batched(found.size(), [&](size_t i) {
    const kernel::Ray ray = make_probe_ray(static_cast<uint32_t>(i));
    const kernel::Hit hit = find_baked_hit(mesh, world, ray);
    if (hit.triangle == VB_NONE) return;
    found[i] = {mesh.part_of(hit.triangle),
                classify_hit(mesh, world, ray, hit),
                std::to_array(mesh.triangles[hit.triangle].vertex),
                {1 - hit.u - hit.v, hit.u, hit.v}};
  });
  std::vector<SeenPoint> points;
  for (const std::optional<SeenPoint>& point : found) {
    if (point) points.push_back(*point);
  }
  excuse_back_to_back_faces(mesh, points);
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
    seen.push_back({point.part, point.seen, level});
  }
  return seen;
}

std::vector<PartFinding> find_dark_parts(std::span<const SeenLight> points) {
  const float black = find_black_level(points);
  Tally all;
  std::map<uint32_t, Tally> parts;
  for (const SeenLight& point : points) {
    all.add(point.seen, point.level <= black);
    parts[point.part].add(point.seen, point.level <= black);
  }
  std::vector<PartFinding> findings;
  for (const auto& [part, tally] : parts) {
    if (const std::optional<Cause> cause = explain_darkness(tally, all))
      findings.push_back({*cause, part});
  }
  std::ranges::stable_sort(findings, std::greater(), [&](PartFinding finding) {
    return parts[finding.part].dark_fronts + parts[finding.part].dark_backs;
  });
  return findings;
}

}  // namespace vbake
