// A subcommand as a table of flags and a function. The command line and the config file both read
// that table, so they cannot drift apart.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vbake::cli {

enum class FlagKind {
  kValue,
  kPath,    // in a config file, relative to that file
  kPaths,   // the same, and it may be repeated
  kSwitch,  // given "true", or "false" as --no-NAME
  kOperand  // a path that stands without a name
};

struct Flag {
  std::string name;  // without dashes
  FlagKind kind = FlagKind::kValue;
  std::string placeholder;
  std::string help;
  std::function<void(const std::string&)> set;  // throws BadInput
  char letter = 0;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Flag> flags;
  std::function<void()> run;
  bool takes_config = false;
};

Command bake_command();
Command demo_command();
Command info_command();

}  // namespace vbake::cli
