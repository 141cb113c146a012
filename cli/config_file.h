#pragma once

#include <set>

#include "cli/command.h"
#include "io/files.h"

namespace vbake::cli {

// Sets the flags that a TOML file names, except those in `given` on the command line.
// Throws BadInput with the file, the line and the cause.
void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& given);

}  // namespace vbake::cli
