#pragma once

#include <set>

#include "cli/command.h"
#include "io/files.h"

namespace vbake::cli {

// Sets the flags that a TOML file names, except those in `ignored`: the ones given on the command
// line, and those of other subcommands. Throws BadInput with the file, the line and the cause.
void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& ignored);

// Applies a file with [[name]] tables. Top-level keys set the flags in `own`, or else act as
// defaults for every table. `begin` is called for each table, and returns the flags to set. A
// table's keys replace the defaults, but its nested tables are added to the top-level ones.
void apply_config_to_each(const Path& path, const std::vector<Flag>& own,
                          const std::set<std::string>& ignored, const std::string& name,
                          const std::function<std::vector<Flag>(Text origin)>& begin);

}  // namespace vbake::cli
