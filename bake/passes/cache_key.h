#pragma once

#include <map>

#include "bake/settings/setting.h"
#include "bake/settings/settings.h"
#include "io/hash.h"

namespace vbake {

// All that a file in the work folder depends on. Each part has a name that a user knows, so that
// --explain can say which one changed.
class CacheKey {
 public:
  using Parts = std::map<std::string, std::string>;

  CacheKey() = default;
  explicit CacheKey(Parts stored) : parts_(std::move(stored)) {}

  // What every key starts from: the versions of vbake's method and of Embree.
  static CacheKey of_method();

  // Each of these replaces an earlier part of the same name. --explain shows the value of a plain
  // part, but only the name of a digest.
  void set(const std::string& name, std::string_view value) { parts_[name] = value; }
  void set_digest(const std::string& name, const Digest& digest);
  void add(const CacheKey& other);

  // Adds the settings whose row in the table is keyed from this pass.
  void add_settings(Settings settings, KeyedFrom pass);

  // A digest that overlaps the named parts, so that a forgotten one cannot cause a stale hit.
  void set_catch_all(const Digest& digest);

  // The name of the folder that holds the files with this key.
  std::string hex() const;

  // Such as "--samples (8 to 9)" or "the geometry".
  std::vector<std::string> list_changes_since(const CacheKey& earlier) const;

  const Parts& parts() const { return parts_; }

 private:
  Parts parts_;
};

}  // namespace vbake
