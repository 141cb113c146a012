#pragma once

#include <set>

#include "cli/command.h"
#include "io/files.h"

namespace vbake::cli {

// Sets the flags that a TOML file names, except those in `ignored`: the ones given on the command
// line, and those of other subcommands. Throws BadInput with the file, the line and the cause.
void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& ignored);

}  // namespace vbake::cli
