// Checks whether an asset is fit to bake.
#pragma once

#include "bake/settings/settings.h"

namespace vbake {

struct Limits {
  std::optional<glm::dvec3> min_size;
  std::optional<glm::dvec3> max_size;
  std::optional<uint32_t> max_triangles;
  std::optional<uint32_t> max_part_triangles;
  std::vector<std::string> node_names;  // glob patterns; each name must match at least one
  std::vector<std::string> material_names;
};

struct Finding {
  bool fails = false;  // true if it would break a bake, or breaks a limit; false for a warning
  std::string kind;
  std::string part;  // empty for the whole asset
  std::string message;
  bool is_remark = false;  // it tells what was found, and needs no mending
};

// Returns the findings, the gravest first: failures, warnings by their kind, and then remarks.
std::vector<Finding> check_scene(const Scene& scene, const Settings& settings,
                                 const Limits& limits);

// A heading for the findings of one kind.
std::string_view title_of(const Finding& finding);

}  // namespace vbake
