#include "commands/flags/run_flags.h"

#include "io/process.h"

namespace vbake {
namespace {

Flag text_flag(std::string name, std::string placeholder, std::string help, std::string& target) {
  return {std::move(name), Syntax::kValue, std::move(placeholder), std::move(help),
          [&target](Text t) { target = t; }};
}

}  // namespace

Flag isa_flag(RunOptions& run) {
  return {
      "isa", Syntax::kValue, "NAME",
      "baseline, sse4.2, avx2 or avx512 (this machine's best; avx2 for a farm)",
      [&run](Text t) { run.isa = static_cast<kernel::Isa>(parse_choice(t, kernel::kIsaNames)); }};
}

Flag shards_flag(RunOptions& run) {
  return {"shards", Syntax::kValue, "N",
          "Tasks that share a pass, at the most (to suit the executor)",
          [&run](Text t) { run.shards = parse_count(t); }};
}

std::vector<Flag> worker_flags(RunOptions& run) {
  run.worker = executable_path();
  return {count_flag("threads", "Threads for each task; 0 is its share of the processors ({})",
                     run.threads),
          {"work", Syntax::kPath, "DIR", "Keep the passes' files here, and reuse them",
           [&run](Text t) { run.work = t; }},
          {"worker", Syntax::kValue, "PROGRAM", "vbake, as the nodes find it (this one)",
           [&run](Text t) {
             run.worker = t.find('/') == std::string::npos ? Path(t) : std::filesystem::absolute(t);
           }}};
}

std::vector<Flag> executor_flags(RunOptions& run) {
  SlurmOptions& slurm = run.slurm;
  return {
      {"executor", Syntax::kValue, "inline|local|slurm",
       "Run the tasks in this process, in one process each, or on a cluster (inline)",
       [&run](Text t) { run.executor = static_cast<Executor>(parse_choice(t, kExecutorNames)); }},
      count_flag("jobs", "Tasks at once (local: up to 4; slurm: no limit)", run.jobs),
      count_flag("retries", "How often a task that fails is run again ({})", run.retries),
      {"scratch", Syntax::kPath, "DIR", "A local disk for the passes; --work keeps results alone",
       [&run](Text t) { run.scratch = t; }},
      {"trace", Syntax::kPath, "FILE.json", "Write one timeline of all tasks, for Perfetto",
       [&run](Text t) { run.trace = t; }},
      text_flag("slurm-partition", "NAME", "For sbatch", slurm.partition),
      text_flag("slurm-account", "NAME", "For sbatch", slurm.account),
      text_flag("slurm-time", "TIME", "The limit for each task, such as 30 or 1:30:00", slurm.time),
      text_flag("slurm-memory", "SIZE", "For each task, such as 4G", slurm.memory),
      text_flag("slurm-cpus", "N", "For each task (--threads)", slurm.cpus),
      text_flag("slurm-gpus", "[TYPE:]N", "For each task that uses a device", slurm.gpus),
      list_flag("slurm-option", "WORD", "Any other word for sbatch, as =--qos=night; repeatable",
                slurm.others)};
}

Flag detach_flag(RunOptions& run) {
  return switch_flag("detach", "Submit to Slurm and return; the last task writes the outputs",
                     run.detach);
}

Flag plan_flag(RunOptions& run) {
  return {"plan", Syntax::kPaths, "FILE", "Write the tasks to this .json or .ninja; repeatable",
          [&run](Text t) { run.plan_files.emplace_back(t); }};
}

}  // namespace vbake
