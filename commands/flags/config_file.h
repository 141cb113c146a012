#pragma once

#include <optional>
#include <set>

#include "commands/flags/flag.h"
#include "io/files.h"

namespace vbake {

inline constexpr const char* kConfigHelp = "Any of these flags as keys; a flag wins";

// Sets the flags that a TOML file names, except those in `ignored`: the ones given on the command
// line, and those of other subcommands. Throws BadInput with the file, the line and the cause.
void apply_config(const Path& path, const std::vector<Flag>& flags,
                  const std::set<std::string>& ignored);

// One of a file's [[name]] tables.
struct ConfigTable {
  std::string origin;          // file:line
  std::optional<Path> config;  // what its key `config` names, or else that of the top level

  // Sets flags from the file's top level, from a config file if one is given, and from the table. A
  // later one's key replaces an earlier one's, but nested tables add up. Throws BadInput.
  std::function<void(const std::vector<Flag>&, const std::optional<Path>& config)> apply;
};

// Reads a file with [[name]] tables. Top-level keys set the flags in `own`, or else act as defaults
// for every table.
std::vector<ConfigTable> read_config_tables(const Path& path, const std::vector<Flag>& own,
                                            const std::set<std::string>& ignored,
                                            const std::string& name);

}  // namespace vbake
