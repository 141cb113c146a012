#pragma once

#include "bake/settings/settings.h"

namespace vbake {

// How a part is treated, once the settings and the rules are applied.
struct Role {
  Material material;
  std::optional<glm::dvec3> albedo;  // overrides the base colour for reflected light
  std::optional<bool> casts;         // if unset, the part casts shadows unless it is a decal
  bool receives = true;
  Side side = Side::kFront;      // kAuto only for a double-sided material
  std::optional<bool> occludes;  // if unset, culling may pick the part as an occluder
  bool clear = false;
  bool is_drawn = true;  // false for a collision shape
  std::optional<double> max_distance;
  double sample_factor = 1;
  bool refines = true;
  double refine_factor = 1;
  std::string group;
  uint32_t levels = kAllLevels;
  bool spins = false;
  std::optional<glm::dvec3> axle;
  std::optional<glm::dvec3> hub;

  bool is_solid() const {
    return material.transmission == 0 && material.alpha_mode == AlphaMode::kOpaque;
  }
};

struct LampRole {
  Lamp lamp;
  std::string group;
};

struct Roles {
  std::vector<Role> parts;
  std::vector<LampRole> lamps;
  std::vector<std::string> groups;   // light group names; the first is "", for ungrouped lights
  std::vector<std::string> notes;    // on rules that match nothing
  std::vector<std::string> remarks;  // on parts known by name

  uint32_t index_of_group(const std::string& name) const;
};

Roles assign_roles(const Scene& scene, const Settings& settings);

}  // namespace vbake
