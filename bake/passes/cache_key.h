#pragma once

#include <map>

#include "bake/settings/setting.h"
#include "bake/settings/settings.h"
#include "io/hash.h"

namespace vbake {

// All that a file in the work folder depends on. Each entry has a name that a user knows, so that
// --explain can say which entry changed.
class CacheKey {
 public:
  using Entries = std::map<std::string, std::string>;

  CacheKey() = default;
  explicit CacheKey(Entries stored) : entries_(std::move(stored)) {}

  // What every key starts from: the versions of vbake's method and of Embree.
  static CacheKey of_method();

  // These replace any earlier entry of the same name. --explain shows the value of a plain entry,
  // but only the name of a digest.
  void set(const std::string& name, std::string_view value) { entries_[name] = value; }
  void set_digest(const std::string& name, const Digest& digest);
  void add(const CacheKey& other);

  // Adds the settings that the settings table marks as keyed from `pass`.
  void add_settings(Settings settings, KeyedFrom pass);

  // Sets a digest that overlaps the named entries, so that a forgotten entry cannot cause a stale
  // hit.
  void set_catch_all(const Digest& digest);

  // The name of the folder that holds the files with this key.
  std::string hex() const;

  // Describes each entry that differs from `earlier`, such as "--samples (8 to 9)" or "the
  // geometry".
  std::vector<std::string> list_changes_since(const CacheKey& earlier) const;

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

}  // namespace vbake
