#include "bake/scene/engine_names.h"

#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <map>

#include "io/files.h"

namespace vbake {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr std::array<std::string_view, 5> kUnrealPrefixes{"UCX_", "UBX_", "USP_", "UCP_", "MCDCX_"};
// Godot takes each after a -, a _ or a $, in either case. Its -col and -convcol are drawn.
constexpr std::array<std::string_view, 4> kGodotSuffixes{"colonly", "convcolonly", "navmesh",
                                                         "occonly"};

// Drops the numbers that make a name unique: vbake's own, and Blender's .001.
std::string_view without_copy_numbers(std::string_view name) {
  for (;;) {
    const size_t mark = name.find_last_not_of(kDigits);
    if (mark == std::string_view::npos || mark + 1 == name.size() ||
        std::string_view("#@:.").find(name[mark]) == std::string_view::npos)
      return name;
    name = name.substr(0, mark);
  }
}

struct NamedLevel {
  std::string path;  // without the numbers of levels
  std::string name;  // the last node of that
  uint32_t level = 0;
};

// Reads the last node of `path`, which may be a mesh's name.
std::optional<NamedLevel> read_level(std::string_view path) {
  const std::string name = to_lower(std::string(without_copy_numbers(path)));
  const size_t digits = name.find_last_not_of(kDigits) + 1;
  const std::string stem = name.substr(0, digits);
  if (digits == name.size() || name.size() - digits > 2 ||
      !(stem.ends_with("_lod") || stem.ends_with("/lod") || stem == "lod"))
    return {};
  const auto level = static_cast<uint32_t>(std::stoul(name.substr(digits)));
  if (level >= kLevels) return {};
  std::string common;
  for (const char letter : stem) {
    if (!common.ends_with("lod") || letter < '0' || letter > '9') common += letter;
  }
  const std::string last = common.substr(common.rfind('/') + 1);
  return NamedLevel{common, last == "lod" ? common : last, level};
}

std::optional<NamedLevel> find_level(const Part& part) {
  for (size_t end = part.path.size(); end != std::string::npos && end > 0;
       end = part.path.rfind('/', end - 1)) {
    if (auto found = read_level(std::string_view(part.path).substr(0, end))) return found;
  }
  return read_level(part.mesh);
}

bool has_unreal_prefix(std::string_view name) {
  return std::ranges::any_of(kUnrealPrefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool has_godot_suffix(std::string_view name) {
  const std::string lower = to_lower(std::string(without_copy_numbers(name)));
  const auto has_suffix = [&](std::string_view suffix) {
    return lower.size() > suffix.size() && lower.ends_with(suffix) &&
           std::string_view("-_$").find(lower[lower.size() - suffix.size() - 1]) !=
               std::string_view::npos;
  };
  return std::ranges::any_of(kGodotSuffixes, has_suffix);
}

}  // namespace

std::vector<uint32_t> find_levels_by_name(const Scene& scene) {
  std::vector<std::optional<NamedLevel>> named;
  std::map<std::string, uint32_t> by_path;
  std::map<std::string, uint32_t> by_name;
  for (const Part& part : scene.parts) {
    const bool may_have_level = part.levels == kAllLevels && !is_named_as_collision_shape(part);
    if (const auto& own = named.emplace_back(may_have_level ? find_level(part) : std::nullopt)) {
      by_path[own->path] |= 1U << own->level;
      by_name[own->name] |= 1U << own->level;
    }
  }
  std::vector<uint32_t> levels;
  for (size_t p = 0; p < named.size(); ++p) {
    uint32_t& bits = levels.emplace_back(scene.parts[p].levels);
    const std::optional<NamedLevel>& own = named[p];
    if (!own) continue;
    // The levels of one object may each lie under a parent of their own.
    const uint32_t present =
        std::has_single_bit(by_path[own->path]) ? by_name[own->name] : by_path[own->path];
    const uint32_t finer = (1U << own->level) - 1;
    const uint32_t coarser = present >> (own->level + 1) << (own->level + 1);
    if ((present & finer) != 0) bits &= ~finer;
    if (coarser != 0) bits &= (1U << std::countr_zero(coarser)) - 1;
  }
  return levels;
}

bool is_named_as_collision_shape(const Part& part) {
  std::string_view below = part.path;
  while (!has_unreal_prefix(below) && below.find('/') != std::string_view::npos)
    below.remove_prefix(below.find('/') + 1);
  return has_unreal_prefix(below) || has_godot_suffix(below) || has_unreal_prefix(part.mesh) ||
         has_godot_suffix(part.mesh);
}

}  // namespace vbake
