#include "cli/run_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/interrupt.h"
#include "io/process.h"

namespace vbake::cli {
namespace {

constexpr size_t kMaxStepsPrinted = 24;
constexpr double kMaxProgressInterval = 86400;

}  // namespace

std::vector<Flag> verbosity_flags(Verbosity& verbosity) {
  return {switch_flag("explain", "Say which input made each pass run", verbosity.explain),
          switch_flag("json", "Print a report on stdout as one JSON object", verbosity.json),
          switch_flag("quiet", "Print no progress, notes or summary", verbosity.quiet),
          {"progress-interval", Syntax::kValue, "SECONDS",
           fmt::format("Between lines of progress, where stderr is not a terminal ({})",
                       verbosity.progress_interval),
           [&verbosity](Text t) {
             verbosity.progress_interval = parse_number(t);
             require_range("it", verbosity.progress_interval, {0, kMaxProgressInterval});
           }}};
}

void attach_progress(RunOptions& run, ProgressMeter& meter, const Verbosity& verbosity) {
  run.progress = [&meter, verbosity](Text pass, double done) {
    throw_if_interrupted();
    if (!verbosity.quiet) meter.show(pass, done, verbosity.progress_interval);
  };
  // Even with --quiet, since the wait may last until somebody acts.
  run.waiting = [&meter](Text cause) {
    meter.clear();
    fmt::print(stderr, "vbake: waiting: {}\n", printable(cause));
  };
  defer_interrupts();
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
