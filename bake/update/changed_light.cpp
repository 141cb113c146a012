#include "bake/update/changed_light.h"

#include <numbers>

#include "bake/parallel.h"
#include "bake/update/edited_points.h"
#include "bake/update/light_walk.h"

namespace vbake {
namespace {

using kernel::Vec3;

constexpr uint32_t kLeastSamplesOfLamp = 32;
constexpr uint32_t kSamplesPerBatch = 512;
// A particle with less than this share of the usual light plays Russian roulette.
constexpr float kFaintParticle = 0.25F;

float gap_between(glm::vec3 a, glm::vec3 b) {
  return kernel::max_component(to_kernel(glm::abs(a - b)));
}

// Surfaces that cast nothing still receive light, so particles must meet them, as clear layers.
std::vector<kernel::Surface> show_all_receivers(std::vector<kernel::Surface> surfaces) {
  for (kernel::Surface& surface : surfaces) {
    if (surface.casting != kernel::kCastsNothing || surface.mask == VB_MASK_NOTHING) continue;
    surface.casting = kernel::kCastsLayer;
    surface.flags = kernel::kBlended | (surface.flags & kernel::kBothSides);
    surface.base_color[3] = 0;
  }
  return surfaces;
}

struct Caught {
  std::vector<std::pair<uint32_t, float>> weights;  // with their vertices
  uint64_t rays = 0;
};

class Shooter {
 public:
  Shooter(const EditedScenes& scenes, const Sensitivity& sensitivity)
      : scenes_(scenes),
        sensitivity_(sensitivity),
        old_world_(scenes.before.world(&scenes.old_bvh)),
        new_world_(scenes.after.world()),
        receivers_(show_all_receivers(scenes.after.mesh.surfaces)),
        lit_world_(scenes.after.world(&scenes.new_bvh)) {
    const Mesh& mesh = scenes.after.mesh;
    scenes.new_bvh.rebuild_layers({mesh.vertices, mesh.triangles, receivers_});
    lit_world_.surfaces = receivers_.data();
    for (const kernel::Surface& surface : receivers_) {
      levels_ |= surface.mask & VB_MASK_LEVELS;
      has_fading_ = has_fading_ || surface.max_distance != VB_FAR;
      if (surface.casting == kernel::kCastsLayer) lit_world_.constants.has_layers = 1;
    }
  }

  void shoot_from_surface(const EditedPoint& point, uint32_t index, Caught& caught) const {
    const auto [world, triangle] = locate(point);
    for_each_level(world.surfaces[triangle.surface].levels, [&](uint32_t level) {
      kernel::LightPath start = kernel::new_path(level, VB_FAR, 0, index);
      const float side =
          kernel::path_sobol(&old_world_, &start, kernel::kKeepPoint).x < 0.5F ? 1 : -1;
      shoot_from_side(point, start, side, caught);
    });
  }

  void shoot_from_lamp(const ChangedLamp& changed, uint32_t index, uint32_t count,
                       Caught& caught) const {
    const kernel::Lamp& lamp = changed.lamp;
    // Of the cap of the unit sphere that the lamp shines through.
    const float depth = lamp.cone_scale > 0 ? 1 + lamp.cone_offset / lamp.cone_scale : 2;
    for_each_level(VB_MASK_LEVELS, [&](uint32_t level) {
      Particle particle{sensitivity_.no_flux(), kernel::new_path(level, VB_FAR, 1, index), 0,
                        lamp.range};
      const Vec3 numbers = kernel::path_sobol(&old_world_, &particle.path, kernel::kKeepPoint);
      const float drop = numbers.x * depth;
      const float sine = std::sqrt(drop * (2 - drop));
      const float angle = 2 * std::numbers::pi_v<float> * numbers.y;
      const Vec3 axis = kernel::load_vec3(lamp.axis);
      const Vec3 direction = kernel::local_to_world(
          axis, axis.z < 0 ? -1 : 1, {sine * std::cos(angle), sine * std::sin(angle), 1 - drop});
      aim(particle.path, kernel::load_vec3(lamp.position) + direction * (4 * kHairline), direction);
      const float cone = kernel::saturate(lamp.cone_offset + lamp.cone_scale * (1 - drop));
      particle.flux[kFirstGroupLight + changed.group] =
          kernel::max_component(kernel::load_vec3(lamp.light)) * cone * cone * 2 * depth *
          std::numbers::pi_v<float> / static_cast<float>(count);
      launch(particle, caught);
    });
  }

 private:
  struct Located {
    const kernel::World& world;
    const kernel::Triangle& triangle;
  };

  Located locate(const EditedPoint& point) const {
    if (point.new_triangle == VB_NONE)
      return {old_world_, old_world_.triangles[point.old_triangle]};
    return {new_world_, new_world_.triangles[point.new_triangle]};
  }

  // Each level of detail has light of its own.
  template <class Visit>
  void for_each_level(uint32_t levels, const Visit& visit) const {
    for (uint32_t left = levels & levels_; left != 0; left &= left - 1) visit(left & (0 - left));
  }

  static void aim(kernel::LightPath& path, Vec3 origin, Vec3 direction) {
    path.origin = origin;
    path.direction = path.normal = path.face_normal = direction;
  }

  kernel::LightPath leave_surface(const EditedPoint& point, kernel::LightPath path, float side,
                                  uint32_t seed) const {
    const auto [world, triangle] = locate(point);
    path.seed = seed;
    path.face_normal = kernel::load_vec3(triangle.normal) * side;
    kernel::move_to_triangle(&world, &path, &triangle, point.at);
    kernel::choose_bounce_direction(&world, &path);
    return path;
  }

  void shoot_from_side(const EditedPoint& point, const kernel::LightPath& start, float side,
                       Caught& caught) const {
    const Response old = respond(old_world_, point.old_triangle, point.at);
    const Response now = respond(new_world_, point.new_triangle, point.at);
    const float area = 2 * point.area;  // for both sides
    const float passed = point.absorbs ? 1 : gap_between(old.passed, now.passed);
    kernel::LightPath backwards = leave_surface(point, start, side, 2);
    Flux all = sensitivity_.no_flux();
    uint32_t seed = 4;
    for (Incoming& incoming : gather_incoming(old_world_, to_kernel(scenes_.sky), all, backwards)) {
      if (incoming.distance != VB_FAR && !has_fading_) incoming.flux[kOpenness] = 0;
      all += incoming.flux;
      Particle particle{incoming.flux * (area * passed), start, incoming.distance};
      particle.path.seed = ++seed;
      if (survives(particle, area))
        pass_through(point, side, incoming.direction * -1.0F, particle, caught);
    }
    caught.rays += backwards.rays;

    all[kOpenness] = 0;
    if (old_world_.constants.bounces == 0) all = 0;
    Particle back{all * (area * gap_between(old.reflected, now.reflected)),
                  leave_surface(point, start, side, 3)};
    if (old.group == now.group && old.emitted != now.emitted) {
      back.flux[kFirstGroupLight + old.group] += area * gap_between(old.emitted, now.emitted);
    } else if (old.group != now.group) {
      for (const Response& own : {old, now})
        back.flux[kFirstGroupLight + own.group] += area * gap_between(own.emitted, {});
    }
    Particle on{all * (area * gap_between(old.scattered_through, now.scattered_through)),
                leave_surface(point, start, -side, 4)};
    for (Particle* particle : {&back, &on}) {
      if (survives(*particle, area)) launch(*particle, caught);
    }
  }

  bool survives(Particle& particle, float area) const {
    const float chance =
        std::min(sensitivity_.weigh_anywhere(particle.flux) / (kFaintParticle * area), 1.0F);
    if (!(kernel::path_random(&particle.path, kernel::kKeepPoint) < chance)) return false;
    particle.flux /= chance;
    return true;
  }

  // The particle starts beyond the surface, if that is still there. A floor may lie exactly on it.
  void pass_through(const EditedPoint& point, float side, Vec3 direction, Particle& particle,
                    Caught& caught) const {
    const Vec3 before = leave_surface(point, particle.path, side, 0).origin;
    aim(particle.path, before, direction);
    if (point.new_triangle != VB_NONE) {
      const kernel::LightPath beyond = leave_surface(point, particle.path, -side, 0);
      const kernel::Ray across{before, 0, beyond.face_normal,
                               kernel::dot(beyond.origin - before, beyond.face_normal),
                               beyond.mask};
      const uint32_t floor =
          scenes_.new_bvh.tracer(kernel::kCastsSolid).find_other(across, point.new_triangle);
      ++caught.rays;
      if (floor != VB_NONE)
        light_triangle(lit_world_, particle, {floor, 0, 1.0F / 3, 1.0F / 3}, catch_in(caught));
      particle.path.origin = beyond.origin;
    }
    launch(particle, caught);
  }

  Deposit catch_in(Caught& caught) const {
    return [this, &caught](uint32_t vertex, const Flux& flux) {
      const uint32_t twin = scenes_.twins.vertices[vertex];
      if (twin != VB_NONE) caught.weights.emplace_back(vertex, sensitivity_.weigh(flux, twin));
    };
  }

  void launch(Particle& particle, Caught& caught) const {
    carry(lit_world_, scenes_.after.mesh.wheels, particle, catch_in(caught));
    caught.rays += particle.path.rays;
  }

  const EditedScenes& scenes_;
  const Sensitivity& sensitivity_;
  const kernel::World old_world_;
  const kernel::World new_world_;  // for its materials
  const std::vector<kernel::Surface> receivers_;
  kernel::World lit_world_;
  uint32_t levels_ = 0;
  bool has_fading_ = false;
};

}  // namespace

ChangedLight shoot_changed_light(const EditedScenes& scenes, const Sensitivity& sensitivity,
                                 uint32_t samples) {
  const Shooter shooter(scenes, sensitivity);
  const size_t vertices = scenes.twins.vertices.size();
  ChangedLight light{std::vector<double>(vertices), std::vector<double>(vertices)};

  std::vector<EditedPoint> points;
  std::vector<double> areas;
  for (const std::vector<EditedPoint>& own :
       choose_edited_points(scenes.before, scenes.after, scenes.twins, scenes.edit, samples)) {
    if (own.empty()) continue;
    points.insert(points.end(), own.begin(), own.end());
    light.coarseness = std::max<double>(light.coarseness, own[0].area);
    areas.push_back(own[0].area * static_cast<double>(own.size()));
  }
  if (!areas.empty()) {
    light.least_area = std::ranges::min(areas);
    light.most_area = std::ranges::max(areas);
  }

  const std::vector<ChangedLamp>& lamps = scenes.edit.lamps;
  const auto per_lamp =
      static_cast<uint32_t>(2 * samples / std::max<size_t>(lamps.size(), 1) + kLeastSamplesOfLamp);
  const size_t shots = points.size() + lamps.size() * per_lamp;
  std::vector<Caught> batches((shots + kSamplesPerBatch - 1) / kSamplesPerBatch);
  parallel_for(batches.size(), [&](size_t b) {
    for (size_t i = b * kSamplesPerBatch; i < std::min((b + 1) * kSamplesPerBatch, shots); ++i) {
      if (i < points.size()) {
        shooter.shoot_from_surface(points[i], static_cast<uint32_t>(i), batches[b]);
      } else {
        const auto shot = static_cast<uint32_t>(i - points.size());
        shooter.shoot_from_lamp(lamps[shot / per_lamp], shot, per_lamp, batches[b]);
      }
    }
  });
  for (const Caught& batch : batches) {
    light.rays += batch.rays;
    for (const auto& [vertex, weight] : batch.weights) {
      light.weights[vertex] += weight;
      light.squared_weights[vertex] += double{weight} * weight;
    }
  }
  return light;
}

}  // namespace vbake
