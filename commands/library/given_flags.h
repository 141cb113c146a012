// From the library's flags by name to those of a command.
#pragma once

#include "commands/flags/flag.h"
#include "commands/library/commands.h"

namespace vbake {

// Sets `flags` as the command line would: the request's own, then those of any config file, then
// its rules and poses. Throws BadInput.
void apply_request(const library::Request& request, const std::vector<Flag>& flags,
                   bool takes_config);

// Leaves out operands and tables, which the library takes in other ways.
std::vector<library::FlagInfo> describe_flags(const std::vector<Flag>& flags, bool takes_config);

}  // namespace vbake
