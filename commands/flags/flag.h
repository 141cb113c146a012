// A command's flags. The command line, config files and the library all set the same ones, so they
// cannot drift apart. Each flag refers to its target, which must outlive it.
#pragma once

#include "bake/settings/settings_table.h"

namespace vbake {

struct Flag {
  std::string name;  // without dashes
  Syntax syntax = Syntax::kValue;
  std::string placeholder;
  std::string help;
  std::function<void(const std::string&)> set;  // throws BadInput
  char letter = 0;

  // For kTables: starts a table at `origin` ("file:line"), and returns the flags for its keys.
  std::function<std::vector<Flag>(Text origin)> add_table{};

  std::string overrules{};  // another config key to ignore when this flag is given
};

// The name as it is typed, with its dashes unless it is an operand.
std::string long_name(const Flag& flag);

// Sets a flag, and adds to `overruled` the config keys that no longer count. Throws BadInput,
// naming the flag.
void give_flag(const Flag& flag, Text text, std::set<std::string>& overruled);

// A flag for each row of the table.
std::vector<Flag> table_flags(const Table& table);

// A flag for each row in one section of the table of settings.
std::vector<Flag> setting_flags(Table (*section)(Settings&), Settings& settings);

// switch_flag, list_flag and count_flag make a subcommand's own flags, which are not settings.
Flag switch_flag(std::string name, std::string help, bool& target);
Flag list_flag(std::string name, std::string placeholder, std::string help,
               std::vector<std::string>& target);

// In `help`, {} stands for the default: the value that `target` has now.
Flag count_flag(std::string name, const std::string& help, uint32_t& target);

std::vector<Flag> join_flags(const std::vector<std::vector<Flag>>& groups);

}  // namespace vbake
