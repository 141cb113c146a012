// Ways to make flags. Each flag refers to its target, which must outlive it.
#pragma once

#include "bake/settings/settings_table.h"
#include "cli/command.h"

namespace vbake::cli {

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

}  // namespace vbake::cli
