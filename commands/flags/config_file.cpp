#include "commands/flags/config_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <memory>

#include "io/bad_input.h"
#include "io/image.h"
#include "io/json_text.h"

namespace vbake {
namespace {

constexpr const char* kConfigKey = "config";

toml::table parse_file(const Path& path) {
  const Bytes bytes = read_file(path);
  try {
    return toml::parse(std::string(bytes.begin(), bytes.end()));
  } catch (const toml::parse_error& problem) {
    reject("{}:{}: not valid TOML in UTF-8: {}", path.string(), problem.source().begin.line,
           problem.description());
  }
}

// A TOML value as it would be typed after a flag.
std::string text_of_toml(const toml::node& value) {
  if (value.is_string()) return value.as_string()->get();
  if (value.is_integer()) return std::to_string(value.as_integer()->get());
  if (value.is_floating_point()) return fmt::format("{}", value.as_floating_point()->get());
  reject("it must be a number, a quoted text or a list of those");
}

void set_flag(const Flag& flag, const toml::node& value, const Path& folder) {
  if (flag.syntax == Syntax::kSwitch) {
    if (!value.is_boolean()) reject("it must be true or false");
    return flag.set(value.as_boolean()->get() ? "true" : "false");
  }
  // A list of points has lists or texts in it, where one point has numbers.
  if (const toml::array* points = value.as_array();
      flag.syntax == Syntax::kPoints && points != nullptr &&
      (points->empty() || !points->front().is_number())) {
    for (const toml::node& point : *points) set_flag(flag, point, folder);
    return;
  }
  std::vector<std::string> items;
  if (value.is_array()) {
    for (const toml::node& item : *value.as_array()) items.push_back(text_of_toml(item));
  } else {
    items.push_back(text_of_toml(value));
  }
  const std::string joined = fmt::format("{}", fmt::join(items, ","));
  if (flag.syntax == Syntax::kValue || flag.syntax == Syntax::kList ||
      flag.syntax == Syntax::kPoints ||
      (flag.syntax == Syntax::kValueOrSky && !is_hdr_file(joined)))
    return flag.set(joined);
  if (flag.syntax == Syntax::kValues)
    return static_cast<void>(std::ranges::for_each(items, flag.set));
  if (flag.syntax != Syntax::kPaths && items.size() != 1) reject("it must be one path");
  for (std::string& item : items) {
    std::replace(item.begin(), item.end(), '\\', '/');
    flag.set(folder / item);
  }
}

[[noreturn]] void reject_key(const std::vector<Flag>& flags, bool in_table) {
  if (!in_table) reject("no such setting; the keys are the flags that --help lists");
  std::vector<std::string> names;
  names.reserve(flags.size());
  for (const Flag& flag : flags) names.push_back(flag.name);
  reject("no such key in this table, which takes {}; other settings go above the first table",
         fmt::join(names, ", "));
}

std::string flag_name_of(const toml::key& key) {
  std::string name(key.str());
  std::replace(name.begin(), name.end(), '_', '-');
  return name;
}

std::string location_of(const Path& path, const toml::source_region& source) {
  return fmt::format("{}:{}", path.string(), source.begin.line);
}

void apply_table(const Path& path, const toml::table& table, const std::vector<Flag>& flags,
                 const std::set<std::string>& ignored, bool in_table) {
  std::set<std::string> seen;
  for (const auto& [key, value] : table) {
    const std::string name = flag_name_of(key);
    const auto flag = std::ranges::find(flags, name, &Flag::name);
    try {
      if (!seen.insert(name).second) reject("it is set twice");
      if (ignored.contains(name)) continue;
      if (flag == flags.end()) reject_key(flags, in_table);
      if (flag->syntax != Syntax::kTables) {
        set_flag(*flag, value, path.parent_path());
        continue;
      }
      if (!value.is_array_of_tables()) reject("each one begins with the line [[{}]]", name);
    } catch (const BadInput& problem) {
      reject("{}: {}: {}", location_of(path, key.source()), key.str(), problem.what());
    }
    for (const toml::node& item : *value.as_array())
      apply_table(path, *item.as_table(), flag->add_table(location_of(path, item.source())), {},
                  true);
  }
}

std::set<std::string> with_keys(std::set<std::string> keys, const std::vector<std::string>& more) {
  keys.insert(more.begin(), more.end());
  return keys;
}

// Adds the keys that `table` replaces in the tables that it overrides.
std::set<std::string> with_keys_of(const toml::table& table, const std::vector<Flag>& flags,
                                   std::set<std::string> keys) {
  for (const auto& [key, value] : table) {
    if (value.is_array_of_tables()) continue;
    keys.insert(flag_name_of(key));
    const auto flag = std::ranges::find(flags, flag_name_of(key), &Flag::name);
    if (flag != flags.end() && !flag->overrules.empty()) keys.insert(flag->overrules);
  }
  return keys;
}

std::optional<Path> find_config(const Path& path, const toml::table& table) {
  std::optional<Path> config;
  const toml::node* value = table.get(kConfigKey);
  if (value == nullptr) return config;
  with_error_context(fmt::format("{}: {}", location_of(path, value->source()), kConfigKey), [&] {
    set_flag({kConfigKey, Syntax::kPath, "", "", [&](Text t) { config = t; }}, *value,
             path.parent_path());
  });
  return config;
}

}  // namespace

void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& ignored) {
  apply_table(path, parse_file(path), flags, ignored, false);
}

std::vector<ConfigTable> read_config_tables(const Path& path, const std::vector<Flag>& own,
                                            const std::set<std::string>& ignored,
                                            const std::string& name) {
  const auto top = std::make_shared<const toml::table>(parse_file(path));
  std::set<std::string> own_names;
  for (const Flag& flag : own) own_names.insert(flag.name);
  std::set<std::string> not_own = ignored;
  for (const auto& [key, value] : *top) {
    if (!own_names.contains(flag_name_of(key))) not_own.insert(flag_name_of(key));
  }
  apply_table(path, *top, own, not_own, false);
  if (!(*top)[name].is_array_of_tables()) return {};

  std::set<std::string> not_for_tables = ignored;
  not_for_tables.insert(own_names.begin(), own_names.end());
  std::vector<ConfigTable> tables;
  for (const toml::node& item : *(*top)[name].as_array()) {
    const toml::table* table = item.as_table();
    for (const auto& [key, value] : *table) {
      if (own_names.contains(flag_name_of(key)))
        reject("{}: {}: it holds for all, so it goes above the first table",
               location_of(path, key.source()), key.str());
    }
    const auto apply = [=](const std::vector<Flag>& flags, const std::optional<Path>& config) {
      const toml::table middle = config ? parse_file(*config) : toml::table();
      const std::set<std::string> replaced = with_keys_of(*table, flags, not_for_tables);
      apply_table(path, *top, flags,
                  with_keys(with_keys_of(middle, flags, replaced), {name, kConfigKey}), false);
      if (config) apply_table(*config, middle, flags, replaced, false);
      apply_table(path, *table, flags, with_keys(ignored, {kConfigKey}), false);
    };
    tables.push_back({location_of(path, item.source()),
                      find_config(path, table->contains(kConfigKey) ? *table : *top), apply});
  }
  return tables;
}

}  // namespace vbake
