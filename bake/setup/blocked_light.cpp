#include "bake/setup/blocked_light.h"

#include <map>
#include <mutex>

#include "bake/parallel.h"
#include "bake/scene/box.h"
#include "kernels/cpu/single_ray.h"
#include "kernels/transport/lights.h"

namespace vbake {
namespace {

using kernel::Hit;
using kernel::Ray;
using kernel::Vec3;
using kernel::World;

constexpr uint32_t kRaysPerLight = 256;
constexpr float kHousingSize = 0.05F;  // in kernel space; a front face further off is a room's
constexpr double kShutShare = 0.98;
constexpr uint32_t kProbes = 4096;
constexpr uint32_t kMinProbesPerPart = 4;
constexpr size_t kMaxDomeParts = 6;  // the faces of a sky box
constexpr double kDomePartShare = 0.02;
constexpr int kMaxSolidsPerRay = 64;
constexpr float kVisibleLight = 0.01F;

// Uniform over the upper half of the sphere for an even index, and the lower for an odd one.
Vec3 spread_direction(const World& world, uint32_t index) {
  const Vec3 numbers = kernel::stratified_numbers(world.sobol, 0, index / 2);
  const Vec3 up = kernel::sample_uniform_hemisphere(numbers.x, numbers.y);
  return {up.x, index % 2 == 0 ? up.z : -up.z, up.y};
}

// Counts the rays from one light, and those that end in each part of a housing.
class HousingTally {
 public:
  HousingTally(const Mesh& mesh, const World& world) : mesh_(mesh), world_(world) {}

  // A ray that ends in the light's own part does not count.
  void trace(const Ray& ray, uint32_t own_part = VB_NONE) {
    const Hit hit = kernel::closest_hit(world_.bvhs, kernel::kCastsSolid, &ray);
    if (hit.triangle != VB_NONE && mesh_.part_of(hit.triangle) == own_part) return;
    ++rays_;
    if (hit.triangle == VB_NONE || (hit.distance > kHousingSize && mesh_.meets_front(ray, hit)) ||
        (mesh_.surfaces[mesh_.triangles[hit.triangle].surface].flags & kernel::kTranslucent) != 0)
      return;
    ++shut_;
    ++hits_[mesh_.part_of(hit.triangle)];
  }

  void add_housing(std::set<uint32_t>& parts) const {
    if (shut_ < kShutShare * rays_) return;
    for (const auto& [part, count] : hits_) {
      if (count * 8 >= shut_) parts.insert(part);
    }
  }

 private:
  const Mesh& mesh_;
  const World& world_;
  uint32_t rays_ = 0;
  uint32_t shut_ = 0;
  std::map<uint32_t, uint32_t> hits_;
};

HousingTally trace_from_lamp(const Mesh& mesh, const World& world, const kernel::Lamp& lamp) {
  HousingTally tally(mesh, world);
  for (uint32_t i = 0; i < kRaysPerLight && lamp.distant == 0; ++i) {
    // A spot's rays are bent into its cone, whose cosine is -cone_offset / cone_scale.
    Vec3 direction = spread_direction(world, i);
    if (lamp.cone_scale > 0) {
      const float sine = std::sqrt(kernel::saturate(1 - lamp.cone_offset * lamp.cone_offset /
                                                            (lamp.cone_scale * lamp.cone_scale)));
      direction = to_kernel(glm::normalize(from_kernel(lamp.axis) + from_kernel(direction) * sine));
    }
    tally.trace({kernel::load_vec3(lamp.position), kHairline, direction, VB_FAR, 1});
  }
  return tally;
}

HousingTally trace_from_part(const Mesh& mesh, const World& world, uint32_t part,
                             std::span<const uint32_t> triangles) {
  HousingTally tally(mesh, world);
  uint32_t index = 0;
  for (const auto [t, at] : spread_points(mesh, triangles, kRaysPerLight)) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    const Vec3 direction = spread_direction(world, index++);
    const glm::vec3 normal = from_kernel(triangle.normal);
    const float lift =
        std::copysign(mesh.ray_offset(triangle), glm::dot(normal, from_kernel(direction)));
    const uint32_t levels = mesh.surfaces[triangle.surface].levels;
    tally.trace({to_kernel(mesh.point(triangle, at) + normal * lift), 0, direction, VB_FAR,
                 levels & (0 - levels)},
                part);
  }
  return tally;
}

// Points on each of the asset's parts that receives shadows.
std::vector<MeshPoint> place_probes(const Mesh& mesh) {
  std::vector<std::vector<uint32_t>> by_surface(mesh.surfaces.size());
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const uint32_t surface = mesh.triangles[t].surface;
    if (mesh.surfaces[surface].mask != VB_MASK_NOTHING) by_surface[surface].push_back(t);
  }
  const auto each = static_cast<uint32_t>(kMinProbesPerPart + kProbes / by_surface.size());
  std::vector<std::vector<MeshPoint>> spread(by_surface.size());
  parallel_for(spread.size(),
               [&](size_t s) { spread[s] = spread_points(mesh, by_surface[s], each); });
  std::vector<MeshPoint> probes;
  for (const std::vector<MeshPoint>& own : spread)
    probes.insert(probes.end(), own.begin(), own.end());
  return probes;
}

// The last solid that a ray meets on its way to the sky.
struct Outermost {
  uint32_t part = VB_NONE;
  bool faces_inwards = false;
  float distance = 0;
  glm::vec3 point{0};
};

Outermost find_outermost(const Mesh& mesh, const World& world, Ray ray) {
  Outermost outermost;
  for (int solids = 0; solids < kMaxSolidsPerRay; ++solids) {
    const Hit hit = kernel::closest_hit(world.bvhs, kernel::kCastsSolid, &ray);
    if (hit.triangle == VB_NONE) break;
    outermost = {mesh.part_of(hit.triangle), mesh.meets_front(ray, hit), hit.distance,
                 from_kernel(ray.origin + ray.direction * hit.distance)};
    kernel::step_past(&world, &ray, &hit);
  }
  return outermost;
}

kernel::LightPath start_probe(const World& world, const MeshPoint& probe, size_t index) {
  return kernel::start_path(&world, &world.triangles[probe.triangle], probe.at, 0,
                            static_cast<uint32_t>(index));
}

}  // namespace

std::set<uint32_t> find_housings(const KernelScene& scene, const World& world) {
  const Mesh& mesh = scene.mesh;
  const std::vector<kernel::Lamp>& lamps = scene.lights.lamps;
  std::vector<std::vector<uint32_t>> emitters(
      mesh.surface_parts.empty() ? 0 : std::ranges::max(mesh.surface_parts) + size_t{1});
  for (const kernel::Emitter& piece : scene.lights.emitters) {
    if (piece.cell[0] + piece.cell[1] == 0)
      emitters[mesh.part_of(piece.triangle)].push_back(piece.triangle);
  }
  std::set<uint32_t> parts;
  std::mutex mutex;
  parallel_for(lamps.size() + emitters.size(), [&](size_t i) {
    const auto part = static_cast<uint32_t>(i - lamps.size());
    const HousingTally tally = i < lamps.size()
                                   ? trace_from_lamp(mesh, world, lamps[i])
                                   : trace_from_part(mesh, world, part, emitters[part]);
    const std::lock_guard lock(mutex);
    tally.add_housing(parts);
  });
  return parts;
}

std::set<uint32_t> find_domes(const Mesh& mesh, const World& world) {
  const std::vector<MeshPoint> probes = place_probes(mesh);
  std::vector<Outermost> outermost(probes.size());
  parallel_for_batched(probes.size(), [&](size_t i) {
    const kernel::LightPath path = start_probe(world, probes[i], i);
    const Vec3 up = spread_direction(world, 2 * static_cast<uint32_t>(i));
    outermost[i] =
        find_outermost(mesh, world, {path.origin, 0, up, VB_FAR, path.mask & VB_MASK_LEVELS});
  });
  std::map<uint32_t, size_t> hits;
  for (size_t i = 0; i < probes.size(); ++i) {
    if (outermost[i].part != mesh.part_of(probes[i].triangle)) ++hits[outermost[i].part];
  }
  std::set<uint32_t> shell;
  for (const auto& [part, count] : hits) {
    if (part != VB_NONE &&
        static_cast<double>(count) >= kDomePartShare * static_cast<double>(probes.size()))
      shell.insert(part);
  }
  if (shell.size() > kMaxDomeParts) return {};

  // The sky may reach only parts that are as large as the shell, such as a floor under it.
  std::map<uint32_t, Box> boxes;
  std::set<uint32_t> open_parts;
  Box around;
  for (size_t i = 0; i < probes.size(); ++i) {
    const uint32_t part = mesh.part_of(probes[i].triangle);
    const glm::vec3 point = mesh.point(mesh.triangles[probes[i].triangle], probes[i].at);
    boxes[part].add(point);
    if (outermost[i].part == VB_NONE) open_parts.insert(part);
    if (shell.contains(outermost[i].part)) around.add(outermost[i].point);
  }
  const auto is_left_out = [&](uint32_t part) {
    return shell.contains(part) || open_parts.contains(part);
  };
  Box inside;
  for (const auto& [part, box] : boxes) {
    if (!is_left_out(part)) {
      inside.add(box.low);
      inside.add(box.high);
    } else if (!shell.contains(part) && box.diagonal() < around.diagonal() / 2 &&
               around.holds(box.low)) {
      return {};
    }
  }
  // A casing faces outwards and fits what it holds, and is meant to hide it.
  int votes = 0;
  for (size_t i = 0; i < probes.size(); ++i) {
    if (is_left_out(mesh.part_of(probes[i].triangle))) continue;
    const Outermost& last = outermost[i];
    votes += shell.contains(last.part) && (last.faces_inwards || last.distance > inside.diagonal())
                 ? 1
                 : -1;
  }
  return votes > 0 ? shell : std::set<uint32_t>();
}

std::set<uint32_t> find_deep_layers(const Mesh& mesh, const World& world) {
  if (world.constants.has_layers == 0) return {};
  const std::vector<MeshPoint> probes = place_probes(mesh);
  std::vector<uint32_t> stopped_at(probes.size(), VB_NONE);
  parallel_for_batched(probes.size(), [&](size_t i) {
    const kernel::LightPath path = start_probe(world, probes[i], i);
    Ray ray = kernel::make_ray(&world, &path, path.direction);
    ray.end = kernel::find_hit(&world, &path, kernel::kCastsSolid, ray).distance;
    Vec3 carried = kernel::grey(1);
    for (uint32_t layer = 0; layer <= VB_MAX_LAYERS; ++layer) {
      const Hit hit = kernel::find_hit(&world, &path, kernel::kCastsLayer, ray);
      if (hit.triangle == VB_NONE) return;
      carried = carried * kernel::scatter_at(&world, &world.triangles[hit.triangle],
                                             kernel::barycentrics_of_hit(&hit))
                              .transmitted;
      if (kernel::max_component(carried) < kVisibleLight) return;
      if (layer == VB_MAX_LAYERS) stopped_at[i] = mesh.part_of(hit.triangle);
      kernel::step_past(&world, &ray, &hit);
    }
  });
  std::erase(stopped_at, VB_NONE);
  return {stopped_at.begin(), stopped_at.end()};
}

}  // namespace vbake
