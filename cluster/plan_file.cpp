#include "cluster/plan_file.h"

#include <nlohmann/json.hpp>

#include "bake/version.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr int kPlanFormatVersion = 1;

std::string escape_for_ninja(const std::string& text, std::string_view special_characters) {
  if (text.find_first_of("\n\r") != std::string::npos)
    reject("a Ninja file cannot hold a path with a line break");
  std::string escaped;
  for (const char letter : text) {
    if (special_characters.find(letter) != std::string::npos) escaped += '$';
    // Ninja has no escape for '|', so a variable stands in for it.
    escaped += letter == '|' ? std::string("${bar}") : std::string(1, letter);
  }
  return escaped;
}

std::string ninja_paths(const std::vector<Path>& paths) {
  std::string list;
  for (const Path& path : paths) list += ' ' + escape_for_ninja(path, "$ :");
  return list;
}

}  // namespace

std::string plan_as_json(const PendingJob& job, const RunOptions& options) {
  nlohmann::ordered_json plan = {
      {"format_version", kPlanFormatVersion}, {"vbake", version()}, {"job", job.folder.path()}};
  std::map<Path, std::string> producers;
  for (const Stage& stage : job.stages) {
    for (const Task& task : stage.tasks) {
      std::vector<std::string> dependencies;
      for (const Path& input : stage.inputs) {
        if (producers.contains(input)) dependencies.push_back(producers[input]);
      }
      std::vector<Path> outputs = stage.output_files;
      outputs.insert(outputs.begin(), task.output);
      producers[task.output] = task.name;
      plan["tasks"].push_back(
          {{"name", task.name},
           {"pass", task.pass},
           {"shard", task.shard},
           {"argv", command_of_task(options.worker, job.folder, task, options.threads)},
           {"inputs", stage.inputs},
           {"outputs", outputs},
           {"dependencies", dependencies},
           {"uses_device", stage.uses_device},
           {"log", job.folder.log_of(task.name)}});
    }
  }
  try {
    return plan.dump(1) + '\n';
  } catch (const nlohmann::json::type_error&) {
    reject("a plan in JSON cannot hold a path that is not UTF-8");
  }
}

// A task's output path is a hash of its inputs, so file dates mean nothing: every dependency is
// order-only, and `generator` keeps Ninja from rebuilding files that are not in its own log.
std::string plan_as_ninja(const PendingJob& job, const RunOptions& options) {
  std::string text =
      "bar = |\n\nrule task\n  command = $argv\n  description = $name\n  generator = 1\n";
  std::string previous_stage;
  for (const Stage& stage : job.stages) {
    for (const Task& task : stage.tasks) {
      const Argv command = command_of_task(options.worker, job.folder, task, options.threads);
      text += fmt::format("\nbuild{}{}: task{}\n  name = {}\n  argv = {}\n",
                          ninja_paths({task.output}), ninja_paths(stage.output_files),
                          previous_stage, task.name, escape_for_ninja(to_shell_line(command), "$"));
    }
    text += fmt::format("\nbuild {}: phony{}\n", stage.pass, ninja_paths(stage.outputs()));
    previous_stage = " || " + stage.pass;
  }
  return text;
}

}  // namespace vbake
