#include "commands/flags/flag.h"

#include <fmt/format.h>

#include "io/bad_input.h"

namespace vbake {

std::string long_name(const Flag& flag) {
  return flag.syntax == Syntax::kOperand ? flag.name : "--" + flag.name;
}

void give_flag(const Flag& flag, Text text, std::set<std::string>& overruled) {
  overruled.insert(flag.name);
  if (!flag.overrules.empty()) overruled.insert(flag.overrules);
  try {
    flag.set(text);
  } catch (const BadInput& problem) {
    reject("{}: {}", long_name(flag), problem.what());
  }
}

std::vector<Flag> table_flags(const Table& table) {
  std::vector<Flag> flags;
  for (const Setting& setting : table) {
    const Value& value = setting.value;
    Flag flag{setting.name, value.syntax, value.placeholder, help_of(setting), value.parse};
    flag.overrules = setting.overrules;
    if (value.add_table)
      flag.add_table = [add = value.add_table](Text origin) { return table_flags(add(origin)); };
    flags.push_back(std::move(flag));
  }
  return flags;
}

std::vector<Flag> setting_flags(Table (*section)(Settings&), Settings& settings) {
  std::vector<Flag> flags = table_flags(section(settings));
  for (Flag& flag : flags)
    flag.set = [&settings, name = flag.name](Text text) { set_setting(settings, name, text); };
  return flags;
}

Flag switch_flag(std::string name, std::string help, bool& target) {
  return {std::move(name), Syntax::kSwitch, "", std::move(help),
          [&target](const std::string& text) { target = text == "true"; }};
}

Flag list_flag(std::string name, std::string placeholder, std::string help,
               std::vector<std::string>& target) {
  return {std::move(name), Syntax::kValues, std::move(placeholder), std::move(help),
          [&target](Text text) { target.push_back(text); }};
}

std::vector<Flag> join_flags(const std::vector<std::vector<Flag>>& groups) {
  std::vector<Flag> flags;
  for (const std::vector<Flag>& group : groups)
    flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

Flag count_flag(std::string name, const std::string& help, uint32_t& target) {
  return {std::move(name), Syntax::kValue, "N", fmt::format(fmt::runtime(help), target),
          [&target](const std::string& text) { target = parse_count(text); }};
}

}  // namespace vbake
