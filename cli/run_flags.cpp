#include "cli/run_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/flags.h"
#include "cli/interrupt.h"
#include "io/process.h"

namespace vbake::cli {
namespace {

constexpr size_t kMaxStepsPrinted = 24;

Flag text_flag(std::string name, std::string placeholder, std::string help, std::string& target) {
  return {std::move(name), Syntax::kValue, std::move(placeholder), std::move(help),
          [&target](Text t) { target = t; }};
}

PathStep sum_steps(std::span<const PathStep> steps, std::string name) {
  PathStep sum{std::move(name), ""};
  for (const PathStep& step : steps) {
    sum.compute += step.compute;
    sum.io += step.io;
    sum.wait += step.wait;
  }
  return sum;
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

std::vector<Flag> verbosity_flags(Verbosity& verbosity) {
  return {switch_flag("explain", "Say which input made each pass run", verbosity.explain),
          switch_flag("json", "Print a report on stdout as one JSON object", verbosity.json),
          switch_flag("quiet", "Print no progress, notes or summary", verbosity.quiet)};
}

void attach_progress(RunOptions& run, ProgressMeter& meter, const Verbosity& verbosity) {
  run.progress = [&meter, quiet = verbosity.quiet](Text pass, double done) {
    throw_if_interrupted();
    if (!quiet) meter.show(pass, done);
  };
  // Even with --quiet, since the wait may last until somebody acts.
  run.waiting = [&meter](Text cause) {
    meter.clear();
    fmt::print(stderr, "vbake: waiting: {}\n", printable(cause));
  };
  defer_interrupts();
}

Json describe_reasons(const std::vector<RerunReason>& reasons) {
  Json json = Json::array();
  for (const auto& [pass, tasks, cause] : reasons)
    json.push_back({{"pass", pass}, {"tasks", tasks}, {"cause", cause}});
  return json;
}

Json describe_execution(const Execution& execution, const RunOptions& run) {
  Json json = {{"isa", kernel::name_of(run.chosen_isa())},
               {"tasks_run", run.hands_over() ? 0 : execution.tasks_run},
               {"tasks_reused", execution.tasks_reused},
               {"retries", execution.retries},
               {"explain", describe_reasons(execution.reasons)}};
  if (run.hands_over()) json["tasks_left"] = execution.tasks_run;
  if (run.work && !run.scratch) json["job"] = execution.job.string();
  if (run.detach) json["slurm_jobs"] = execution.slurm_jobs;
  for (const PassTime& time : execution.times) json["timings"][time.pass] = time.seconds;
  return json;
}

Json describe_critical_path(const CriticalPath& path) {
  const auto describe = [](const PathStep& step) {
    return Json{{"compute", step.compute}, {"io", step.io}, {"wait", step.wait}};
  };
  Json json = describe(sum_steps(path, ""));
  json["steps"] = Json::array();
  for (const PathStep& step : path) {
    json["steps"].push_back({{"task", step.task}, {"host", step.host}});
    json["steps"].back().update(describe(step));
  }
  return json;
}

void print_reasons(const std::vector<RerunReason>& reasons) {
  if (reasons.empty()) fmt::print(stderr, "no pass has to run: the work folder has the result\n");
  for (const auto& [pass, tasks, cause] : reasons)
    fmt::print(stderr, "{} ({} task{}): {}\n", pass, tasks, tasks == 1 ? "" : "s",
               printable(cause));
}

void print_critical_path(const CriticalPath& path) {
  if (path.empty()) return;
  const auto print_step = [](const PathStep& step) {
    fmt::print(stderr, "  {:<28}{:9.2f}{:9.2f}{:9.2f}  {}\n", step.task, step.wait, step.compute,
               step.io, printable(step.host));
  };
  fmt::print(stderr, "{:<30}{:>9}{:>9}{:>9}  host\n", "critical path, in seconds", "waiting",
             "compute", "I/O");
  const size_t shown = std::min(path.size(), kMaxStepsPrinted);
  std::ranges::for_each(std::span(path).first(shown), print_step);
  if (shown < path.size())
    print_step(
        sum_steps(std::span(path).subspan(shown), fmt::format("{} more", path.size() - shown)));
  const PathStep sum = sum_steps(path, "");
  const double total = sum.compute + sum.io + sum.wait;
  fmt::print(stderr, "{:.2f} s: {:.0f}% compute, {:.0f}% I/O, {:.0f}% waiting\n", total,
             100 * sum.compute / total, 100 * sum.io / total, 100 * sum.wait / total);
}

void print_handover(const Execution& execution, const RunOptions& run) {
  fmt::print(
      stderr, "{} {} tasks, with {} reused{}\n", run.detach ? "submitted" : "planned",
      execution.tasks_run, execution.tasks_reused,
      run.detach ? fmt::format(", as Slurm jobs {}", fmt::join(execution.slurm_jobs, " ")) : "");
  for (const Path& file : run.plan_files) fmt::print(stderr, "wrote {}\n", file.string());
  fmt::print(stderr, "to follow them: vbake status {}\n", to_shell_line({execution.job}));
}

}  // namespace vbake::cli
