#include "bake/update/changed_light.h"

#include <numbers>

#include "bake/parallel.h"
#include "bake/update/light_walk.h"

namespace vbake {
namespace {

using kernel::Vec3;

constexpr uint32_t kLeastSamplesOfSurface = 32;
constexpr uint32_t kSamplesPerBatch = 512;
// A particle with less than this share of the usual light plays Russian roulette.
constexpr float kFaintParticle = 0.25F;
constexpr double kLeastChangedShare = 1.0 / 64;

// What a point of a surface does to light. The default is that of empty space.
struct Response {
  glm::vec3 passed{1};
  glm::vec3 reflected{0};
  glm::vec3 scattered_through{0};
  glm::vec3 emitted{0};
  uint32_t group = 0;

  bool operator==(const Response& other) const = default;
};

Response respond(const kernel::World& world, uint32_t t, Vec3 at) {
  if (t == VB_NONE) return {};
  const kernel::Triangle& triangle = world.triangles[t];
  const kernel::Surface& surface = world.surfaces[triangle.surface];
  Response response;
  if (world.constants.has_emitters != 0)
    response.emitted = from_kernel(kernel::emission_at(&world, &triangle, at));
  if (response.emitted != glm::vec3(0)) response.group = surface.group;
  if (surface.casting == kernel::kCastsNothing) return response;
  const kernel::Scatter scatter = kernel::scatter_at(&world, &triangle, at);
  const kernel::Vec4 through =
      kernel::load_vec4(surface.diffuse_transmission) *
      kernel::sample_texture(&world, &triangle, at, kernel::kDiffuseTransmissionSlot);
  response.passed = from_kernel(scatter.transmitted);
  response.reflected = from_kernel(scatter.albedo) * (scatter.diffuse * (1 - through.w));
  response.scattered_through = from_kernel(kernel::rgb_of(through)) * (scatter.diffuse * through.w);
  return response;
}

float gap_between(glm::vec3 a, glm::vec3 b) {
  return kernel::max_component(to_kernel(glm::abs(a - b)));
}

// A point of a surface that one scene has, or both.
struct EditedPoint {
  uint32_t old_triangle = VB_NONE;
  uint32_t new_triangle = VB_NONE;
  Vec3 at{};
  float area = 0;  // that it stands for
};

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

  bool has_changed(const EditedPoint& point) const {
    return respond(old_world_, point.old_triangle, point.at) !=
               respond(new_world_, point.new_triangle, point.at) ||
           is_absorbing(point);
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

  // A volume that has come or gone may absorb all that its surface lets through.
  bool is_absorbing(const EditedPoint& point) const {
    const auto [world, triangle] = locate(point);
    return (point.old_triangle == VB_NONE || point.new_triangle == VB_NONE) &&
           (world.surfaces[triangle.surface].flags & kernel::kAbsorbs) != 0;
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
    const float passed = is_absorbing(point) ? 1 : gap_between(old.passed, now.passed);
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

// The edited triangles of one surface, in one of the scenes.
struct EditedSurface {
  bool is_removed = false;
  std::vector<uint32_t> triangles;
  double area = 0;
};

std::vector<EditedSurface> list_edited_surfaces(const EditedScenes& scenes) {
  std::vector<EditedSurface> surfaces;
  for (const bool is_removed : {true, false}) {
    const Mesh& mesh = (is_removed ? scenes.before : scenes.after).mesh;
    std::map<uint32_t, EditedSurface> by_index;
    for (const uint32_t t : is_removed ? scenes.edit.removed : scenes.edit.altered) {
      EditedSurface& own = by_index[mesh.triangles[t].surface];
      own.is_removed = is_removed;
      own.triangles.push_back(t);
      own.area += mesh.area(mesh.triangles[t]);
    }
    for (auto& [index, own] : by_index) surfaces.push_back(std::move(own));
  }
  return surfaces;
}

// Points where nothing differs cost no ray. If they are most, as when a texture is retouched, the
// others are sought among more.
std::vector<EditedPoint> choose_points(const EditedScenes& scenes, const Shooter& shooter,
                                       const EditedSurface& surface, uint32_t count) {
  const auto draw = [&](uint32_t tries) {
    std::vector<EditedPoint> points;
    for (const auto [t, at] : spread_points(
             (surface.is_removed ? scenes.before : scenes.after).mesh, surface.triangles, tries)) {
      const EditedPoint point{surface.is_removed ? t : scenes.twins.triangles[t],
                              surface.is_removed ? VB_NONE : t, at,
                              static_cast<float>(surface.area / tries)};
      if (shooter.has_changed(point)) points.push_back(point);
    }
    return points;
  };
  const std::vector<EditedPoint> points = draw(count);
  const double share = std::max(static_cast<double>(points.size()) / count, kLeastChangedShare);
  return share < 0.5 ? draw(static_cast<uint32_t>(count / share)) : points;
}

}  // namespace

ChangedLight shoot_changed_light(const EditedScenes& scenes, const Sensitivity& sensitivity,
                                 uint32_t samples) {
  const Shooter shooter(scenes, sensitivity);
  const size_t vertices = scenes.twins.vertices.size();
  ChangedLight light{std::vector<double>(vertices), std::vector<double>(vertices)};

  // By the root of its area, so that a small surface is not lost beside a large one.
  const std::vector<EditedSurface> surfaces = list_edited_surfaces(scenes);
  double all_sizes = 0;
  for (const EditedSurface& surface : surfaces) all_sizes += std::sqrt(surface.area);
  std::vector<std::vector<EditedPoint>> by_surface(surfaces.size());
  parallel_for(surfaces.size(), [&](size_t s) {
    const auto count = static_cast<uint32_t>(samples * std::sqrt(surfaces[s].area) / all_sizes);
    by_surface[s] =
        choose_points(scenes, shooter, surfaces[s], std::max(count, kLeastSamplesOfSurface));
  });
  std::vector<EditedPoint> points;
  std::vector<double> areas;
  for (const std::vector<EditedPoint>& own : by_surface) {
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
  const auto per_lamp = static_cast<uint32_t>(2 * samples / std::max<size_t>(lamps.size(), 1) +
                                              kLeastSamplesOfSurface);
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
