#include "bake/settings/rules.h"

#include "bake/settings/setting.h"
#include "io/bad_input.h"
#include "io/scene.h"

namespace vbake {
namespace {

// The name becomes part of a dataset's name and of an attribute's. An empty one is the usual group.
Value group_value(std::optional<std::string>& group) {
  const auto check = [&group](Text label) {
    if (group &&
        group->find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
      reject("{} may have only a to z, digits and _, unlike \"{}\"", label, *group);
  };
  return {.placeholder = "NAME",
          .parse = [&group](Text text) { group = text; },
          .read = [&group] { return group ? Datum(*group) : Datum(); },
          .check = check};
}

// Rules reach the cache keys through the scene, so these rows need no `key`.
Table rule_keys(Rule& rule) {
  return {
      {.name = "path", .value = texts_value(rule.paths, "GLOB"), .restored = true},
      {.name = "mesh", .value = texts_value(rule.meshes, "GLOB"), .restored = true},
      {.name = "material", .value = texts_value(rule.materials, "GLOB"), .restored = true},
      {.name = "casts", .value = switch_value(rule.casts), .restored = true},
      {.name = "receives", .value = switch_value(rule.receives)},
      {.name = "occludes", .value = switch_value(rule.occludes)},
      {.name = "glass", .value = choice_value<Glass>(rule.glass, kGlassNames), .restored = true},
      {.name = "side", .value = choice_value<Side>(rule.side, kSideNames)},
      {.name = "albedo", .value = color_value(rule.albedo, 1), .restored = true},
      {.name = "max-distance", .value = distance_value(rule.max_distance)},
      {.name = "emit", .value = color_value(rule.emit, kMaxRadiance), .restored = true},
      {.name = "group", .value = group_value(rule.group)},
      {.name = "sample-factor", .value = number_value(rule.sample_factor, "V", {0.01, 256})},
      {.name = "refine", .value = switch_value(rule.refines)},
      {.name = "refine-factor", .value = number_value(rule.refine_factor, "V", {0.01, 256})},
      {.name = "lod", .value = counts_value(rule.lods, {0, kLevels - 1}), .restored = true},
      {.name = "spin", .value = switch_value(rule.spin)},
      {.name = "axle", .value = direction_value(rule.axle)},
      {.name = "hub", .value = vector_value(rule.hub)},
  };
}

}  // namespace

Value rules_value(std::vector<Rule>& rules) {
  const auto require_patterns = [&rules](Text /*label*/) {
    for (const Rule& rule : rules) {
      if (rule.paths.empty() && rule.meshes.empty() && rule.materials.empty())
        reject("{}: a rule needs a path, a mesh or a material to match", rule.origin);
    }
  };
  const auto add_table = [&rules](Text origin) {
    rules.emplace_back().origin = origin;
    return rule_keys(rules.back());
  };
  const auto list_tables = [&rules] {
    std::vector<NestedTable> tables;
    tables.reserve(rules.size());
    for (Rule& rule : rules) tables.push_back({rule.origin, rule_keys(rule)});
    return tables;
  };
  return {.syntax = Syntax::kTables,
          .check = require_patterns,
          .add_table = add_table,
          .list_tables = list_tables};
}

}  // namespace vbake
