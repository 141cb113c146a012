#include "bake/scene/roles.h"

#include <fmt/format.h>

#include <algorithm>

#include "bake/scene/engine_names.h"
#include "io/glob.h"
#include "io/notes.h"

namespace vbake {
namespace {

using Matcher = bool (*)(const std::string&, const std::string&);

bool matches_any(const std::vector<std::string>& patterns, const std::string& text, Matcher match) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const std::string& p) { return match(p, text); });
}

bool rule_matches(const Rule& rule, const Scene& scene, const Part& part) {
  return matches_any(rule.paths, part.path, matches_node_or_above) &&
         matches_any(rule.meshes, part.mesh, matches_name) &&
         matches_any(rule.materials, scene.materials[part.material].name, matches_name);
}

bool rule_matches(const Rule& rule, const Lamp& lamp) {
  return rule.meshes.empty() && rule.materials.empty() &&
         matches_any(rule.paths, lamp.path, matches_node_or_above);
}

// Exporters often mark fully opaque materials as blended or masked, and opaque ones trace faster.
std::vector<Material> simplify_alpha_modes(const Scene& scene) {
  std::vector<bool> varies(scene.materials.size());
  for (const Part& part : scene.parts) {
    for (uint32_t v = part.vertices.first; part.has_colors && v < part.vertices.end(); ++v) {
      if (scene.colors[v].a < 1) varies[part.material] = true;
    }
  }
  std::vector<Material> materials = scene.materials;
  for (size_t m = 0; m < materials.size(); ++m) {
    Material& material = materials[m];
    const float solid = material.alpha_mode == AlphaMode::kMask ? material.alpha_cutoff : 1;
    if (material.alpha_mode == AlphaMode::kOpaque || varies[m] || material.alpha < solid) continue;
    if (!material.textures[0] || !has_alpha(scene.images[material.textures[0]->image]))
      material.alpha_mode = AlphaMode::kOpaque;
  }
  return materials;
}

bool is_glass(const Material& material) {
  return material.transmission > 0 || material.alpha_mode == AlphaMode::kBlend;
}

void make_glass(Role& role, Glass glass) {
  Material& material = role.material;
  role.clear = glass == Glass::kClear;
  if (glass == Glass::kOpaque) {
    material.transmission = 0;
    if (material.alpha_mode == AlphaMode::kBlend) material.alpha_mode = AlphaMode::kOpaque;
  } else if (!is_glass(material)) {
    material.transmission = 1;
  }
}

void apply_rule(const Rule& rule, Role& role, std::optional<Glass>& glass) {
  const auto take = [](const auto& given, auto& target) {
    if (given) target = *given;
  };
  take(rule.casts, role.casts);
  take(rule.receives, role.receives);
  take(rule.occludes, role.occludes);
  take(rule.glass, glass);
  take(rule.side, role.side);
  take(rule.albedo, role.albedo);
  take(rule.max_distance, role.max_distance);
  take(rule.emit, role.material.emission);
  take(rule.group, role.group);
  take(rule.sample_factor, role.sample_factor);
  take(rule.refines, role.refines);
  take(rule.refine_factor, role.refine_factor);
  take(rule.spin, role.spins);
  take(rule.axle, role.axle);
  take(rule.hub, role.hub);
  if (!rule.lods.empty()) role.levels = 0;
  for (const uint32_t level : rule.lods) role.levels |= 1U << level;
}

void hide_collision_shape(Role& role) {
  role.is_drawn = false;
  role.casts = false;
  role.occludes = role.occludes.value_or(false);
  role.material.emission = glm::vec3(0);
}

}  // namespace

uint32_t Roles::index_of_group(const std::string& name) const {
  return static_cast<uint32_t>(std::ranges::find(groups, name) - groups.begin());
}

Roles assign_roles(const Scene& scene, const Settings& settings) {
  const std::vector<Material> materials = simplify_alpha_modes(scene);
  std::set<const Rule*> used;
  const std::vector<uint32_t> levels = find_levels_by_name(scene);
  std::vector<std::string> named_levels;
  std::vector<std::string> collision_shapes;
  Roles roles;
  for (const Part& part : scene.parts) {
    const uint32_t own_levels = levels[roles.parts.size()];
    Role& role = roles.parts.emplace_back();
    role.material = materials[part.material];
    role.albedo = settings.albedo;
    role.side = settings.side;
    role.max_distance = settings.max_distance;
    role.levels = 0;  // until a rule sets them
    if (!settings.emissive) role.material.emission = glm::vec3(0);
    std::optional<Glass> glass;
    if (is_glass(role.material)) glass = settings.glass;
    for (const Rule& rule : settings.rules) {
      if (!rule_matches(rule, scene, part)) continue;
      used.insert(&rule);
      apply_rule(rule, role, glass);
    }
    if (glass) make_glass(role, *glass);
    if (role.side == Side::kAuto && !role.material.double_sided) role.side = Side::kFront;
    if (role.levels == 0 && own_levels != part.levels) named_levels.push_back(part.path);
    if (role.levels == 0) role.levels = own_levels;
    if (role.casts || !is_named_as_collision_shape(part)) continue;
    hide_collision_shape(role);
    collision_shapes.push_back(part.path);
  }
  add_note(roles.remarks,
           "parts named as levels of detail do not shade each other, unless a rule sets lod",
           named_levels);
  add_note(roles.remarks,
           "parts named as collision shapes cast no shadow, unless a rule sets casts",
           collision_shapes);
  for (const Lamp& lamp : scene.lamps) {
    LampRole role{lamp, ""};
    for (const Rule& rule : settings.rules) {
      if (!rule_matches(rule, lamp)) continue;
      used.insert(&rule);
      role.lamp.intensity = rule.emit.value_or(role.lamp.intensity);
      role.group = rule.group.value_or(role.group);
    }
    if (settings.lamps && role.lamp.intensity != glm::dvec3(0)) roles.lamps.push_back(role);
  }

  std::set<std::string> groups{""};
  for (const Rule& rule : settings.rules) {
    groups.insert(rule.group.value_or(""));
    if (used.contains(&rule)) continue;
    roles.notes.push_back(fmt::format(
        "the rule at {} matches nothing; `vbake check --parts` lists what there is", rule.origin));
  }
  roles.groups.assign(groups.begin(), groups.end());
  return roles;
}

}  // namespace vbake
