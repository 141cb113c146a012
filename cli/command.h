// A subcommand as a table of flags and a function. The command line and the config file both read
// that table, so they cannot drift apart.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "bake/settings/value.h"

namespace vbake::cli {

inline constexpr int kFoundSomething = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kMachineFailed = 3;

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

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Flag> flags;
  std::function<int()> run;  // returns the exit status
  bool takes_config = false;

  // Set for a subcommand whose operand is its config file. The argument lists the keys to skip.
  std::function<void(const std::set<std::string>&)> read_own_config{};
};

Command bake_command();
Command batch_command();
Command bench_command();
Command check_command();
Command cull_command();
Command demo_command();
Command devices_command();
Command diff_command();
Command export_command();
Command gc_command();
Command info_command();
Command plan_command();
Command relight_command();
Command render_command();
Command report_command();
Command status_command();
Command task_command();

}  // namespace vbake::cli
