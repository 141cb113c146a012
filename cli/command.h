// A subcommand as a table of flags and a function.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "commands/flags/flag.h"

namespace vbake::cli {

inline constexpr int kFoundSomething = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kMachineFailed = 3;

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

inline std::vector<Flag> json_and_quiet_flags(bool& json, bool& quiet) {
  return {switch_flag("json", "Print the files and notes as one JSON object", json),
          switch_flag("quiet", "Print no notes or summary", quiet)};
}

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
