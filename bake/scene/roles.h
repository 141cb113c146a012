#pragma once

#include "bake/settings/settings.h"

namespace vbake {

// What the settings and the rules make of a part.
struct Role {
  Material material;
  std::optional<glm::dvec3> albedo;  // what it reflects, whatever its base colour is
  std::optional<bool> casts;         // unless given, all do but a layer that hugs a surface
  bool receives = true;
  std::optional<bool> occludes;  // unless given, it may be picked
  bool clear = false;
  std::optional<double> max_distance;
  double sample_factor = 1;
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
  std::vector<std::string> groups;  // of lights, each once; the first is "", for all others
  std::vector<std::string> notes;   // on rules that match nothing

  uint32_t index_of_group(const std::string& name) const;
};

Roles assign_roles(const Scene& scene, const Settings& settings);

}  // namespace vbake
