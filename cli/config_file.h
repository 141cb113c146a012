#pragma once

#include <set>

#include "cli/command.h"
#include "io/files.h"

namespace vbake::cli {

// Sets the flags that a TOML file names, except those in `ignored`: the ones given on the command
// line, and those of other subcommands. Throws BadInput with the file, the line and the cause.
void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& ignored);

// For a file with [[name]] tables. The keys at its top set `own`, and for each table the flags that
// `begin` returns. The table's own keys replace those, but its tables are added to theirs.
void apply_config_to_each(const Path& path, const std::vector<Flag>& own,
                          const std::set<std::string>& ignored, const std::string& name,
                          const std::function<std::vector<Flag>(Text origin)>& begin);

}  // namespace vbake::cli
