#pragma once

#include "commands/flags/flag.h"

namespace vbake {

// One config file serves `bake`, `plan`, `check`, `cull` and `export`. Returns those of their keys
// that are not among `own`, which a command skips.
std::set<std::string> keys_of_other_commands(const std::vector<Flag>& own);

}  // namespace vbake
