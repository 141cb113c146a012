#include "bake/passes/cache_key.h"

#include <fmt/core.h>

#include "bake/settings/settings_table.h"
#include "bake/version.h"
#include "kernels/bvh/scene_bvh.h"

namespace vbake {
namespace {

constexpr char kDigestMark = '#';
constexpr const char* kCatchAllName = "";

}  // namespace

CacheKey CacheKey::of_method() {
  return CacheKey({{"vbake's method", std::string(method_version())},
                   {"Embree's version", kernel::embree_version()}});
}

void CacheKey::set_digest(const std::string& name, const Digest& digest) {
  set(name, kDigestMark + digest.hex());
}

void CacheKey::add(const CacheKey& other) {
  for (const auto& [name, value] : other.entries_) set(name, value);
}

void CacheKey::add_settings(Settings settings, KeyedFrom pass) {
  for (const Setting& setting : settings_table(settings)) {
    if (!setting.applies || setting.key.from != pass) continue;
    const std::string name = setting.key.label.empty() ? "--" + setting.name : setting.key.label;
    const Datum datum = setting.key.datum ? *setting.key.datum : setting.value.read();
    if (const auto* vector = std::get_if<glm::dvec3>(&datum)) {
      set_digest(name, Digest().add_value(*vector));
    } else {
      set(name, text_of(datum));
    }
  }
}

void CacheKey::set_catch_all(const Digest& digest) { set_digest(kCatchAllName, digest); }

std::string CacheKey::hex() const {
  Digest digest;
  for (const auto& [name, value] : entries_) digest.add(name).add(value);
  return digest.hex();
}

std::vector<std::string> CacheKey::list_changes_since(const CacheKey& earlier) const {
  Entries before = earlier.entries_;
  Entries now = entries_;
  for (const auto& [name, value] : before) now.try_emplace(name);
  std::vector<std::string> changes;
  for (const auto& [name, value] : now) {
    const std::string& old_value = before[name];
    if (name == kCatchAllName || value == old_value) continue;
    const bool is_readable = !value.empty() && !old_value.empty() && value[0] != kDigestMark;
    changes.push_back(is_readable ? fmt::format("{} ({} to {})", name, old_value, value) : name);
  }
  // The only constants that have no name of their own describe the lights.
  if (changes.empty() && before[kCatchAllName] != now[kCatchAllName])
    changes.emplace_back("the lights");
  return changes;
}

}  // namespace vbake
