#include "bake/settings/setting.h"

#include <fmt/format.h>

#include <algorithm>

namespace vbake {

const Setting* find_setting(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Setting::name);
  return found == table.end() ? nullptr : &*found;
}

Table join_tables(const std::vector<Table>& tables) {
  Table joined;
  for (const Table& table : tables) joined.insert(joined.end(), table.begin(), table.end());
  return joined;
}

void apply_defaults(const Table& table) {
  for (const Setting& setting : table) {
    if (!setting.by_default.empty()) setting.value.parse(setting.by_default);
  }
}

void check_ranges(const Table& table, Text prefix) {
  for (const Setting& setting : table) {
    if (!setting.applies) continue;
    if (setting.value.check) setting.value.check(prefix + setting.name);
    if (setting.value.syntax != Syntax::kTables) continue;
    for (const auto& [origin, keys] : setting.value.list_tables())
      check_ranges(keys, origin + ": ");
  }
}

std::string help_of(const Setting& setting) {
  const bool is_switch = setting.value.syntax == Syntax::kSwitch;
  const std::string state = setting.by_default == "true" ? "on" : "off";
  return fmt::format(fmt::runtime(setting.help), is_switch ? state : setting.by_default);
}

std::string text_of(const Datum& datum) {
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "unset";
        } else if constexpr (std::is_same_v<T, glm::dvec3>) {
          return fmt::format("{},{},{}", value.x, value.y, value.z);
        } else if constexpr (std::is_same_v<T, Path>) {
          return value;
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return fmt::format("{}", value);
        } else {
          std::vector<std::string> items;
          items.reserve(value.size());
          for (const auto& item : value) items.push_back(text_of(item));
          return fmt::format("{}", fmt::join(items, ","));
        }
      },
      datum);
}

}  // namespace vbake
