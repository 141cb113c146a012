#include "cli/config_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "io/bad_input.h"

namespace vbake::cli {
namespace {

toml::table parse_file(const Path& path) {
  const Bytes bytes = read_file(path);
  try {
    return toml::parse(std::string(bytes.begin(), bytes.end()));
  } catch (const toml::parse_error& problem) {
    reject("{}:{}: not valid TOML in UTF-8: {}", path.string(), problem.source().begin.line,
           problem.description());
  }
}

// As it would be typed after the flag.
std::string text_of(const toml::node& value) {
  if (value.is_string()) return value.as_string()->get();
  if (value.is_integer()) return std::to_string(value.as_integer()->get());
  if (value.is_floating_point()) return fmt::format("{}", value.as_floating_point()->get());
  reject("it must be a number, a quoted text or a list of those");
}

void set_flag(const Flag& flag, const toml::node& value, const Path& folder) {
  if (flag.kind == FlagKind::kSwitch) {
    if (!value.is_boolean()) reject("it must be true or false");
    return flag.set(value.as_boolean()->get() ? "true" : "false");
  }
  std::vector<std::string> items;
  if (value.is_array()) {
    for (const toml::node& item : *value.as_array()) items.push_back(text_of(item));
  } else {
    items.push_back(text_of(value));
  }
  if (flag.kind == FlagKind::kValue) return flag.set(fmt::format("{}", fmt::join(items, ",")));
  if (flag.kind != FlagKind::kPaths && items.size() != 1) reject("it must be one path");
  for (const std::string& item : items) flag.set(folder / item);
}

}  // namespace

void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& given) {
  std::set<std::string> seen;
  for (const auto& [key, value] : parse_file(path)) {
    try {
      std::string name(key.str());
      std::replace(name.begin(), name.end(), '_', '-');
      const auto flag =
          std::find_if(flags.begin(), flags.end(), [&](const Flag& f) { return f.name == name; });
      if (flag == flags.end()) reject("no such setting; the keys are the flags that --help lists");
      if (!seen.insert(name).second) reject("it is set twice");
      if (!given.contains(name)) set_flag(*flag, value, path.parent_path());
    } catch (const BadInput& problem) {
      reject("{}:{}: {}: {}", path.string(), key.source().begin.line, key.str(), problem.what());
    }
  }
}

}  // namespace vbake::cli
