#include "cluster/executors/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace vbake {
namespace {

std::string run_slurm_command(const Argv& words) {
  const ProcessResult finished = run_and_wait(words);
  if (!finished.succeeded)
    throw std::runtime_error(fmt::format("{} failed: {}", words[0], finished.err));
  return finished.out;
}

// Runs squeue or scancel without the filter variables that a user's profile may set, which would
// hide vbake's jobs.
std::string run_without_user_filters(Argv words, const std::string& cluster) {
  if (!cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster);
  for (const std::string filter :
       {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_PARTITION", "SQUEUE_QOS", "SCANCEL_ACCOUNT",
        "SCANCEL_INTERACTIVE", "SCANCEL_NAME", "SCANCEL_PARTITION", "SCANCEL_QOS", "SCANCEL_STATE",
        "SCANCEL_WCKEY"})
    words.insert(words.begin(), {"-u", filter});
  words.insert(words.begin(), "env");
  return run_slurm_command(words);
}

// A site may bound both an array's highest index and its number of tasks.
size_t query_array_limit() {
  const std::string config = run_slurm_command({"scontrol", "show", "config"});
  size_t limit = SIZE_MAX;
  for (const char* key : {"\nMaxArraySize", "max_array_tasks"}) {
    const size_t found = config.find(key);
    if (found != std::string::npos)
      limit = std::min<size_t>(limit, std::stoul(config.substr(config.find('=', found) + 1, 20)));
  }
  if (limit == 0) throw std::runtime_error("this Slurm has job arrays switched off (MaxArraySize)");
  return limit;
}

}  // namespace

bool SlurmState::is_over() const {
  static const std::set<std::string> final_states{"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                                  "DEADLINE",      "FAILED",    "NODE_FAIL",
                                                  "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return final_states.contains(state);
}

SlurmSubmission::SlurmSubmission(const RunOptions& options)
    : options_(options), array_limit_(query_array_limit()) {}

SlurmSubmission::~SlurmSubmission() {
  if (arrays_.empty()) return;
  try {
    Argv words{"scancel", "--quiet"};
    for (const SlurmArray& array : arrays_) words.push_back(array.id);
    run_without_user_filters(words, cluster_);
  } catch (const std::exception& problem) {
    static_cast<void>(
        std::fprintf(stderr, "vbake: jobs may be left in Slurm: %s\n", problem.what()));
  }
}

// Slurm holds a requeued task for two minutes, so only a detached job allows requeueing. Otherwise
// the coordinator submits the task again.
Argv SlurmSubmission::sbatch_words(const Stage& stage, size_t tasks) const {
  const SlurmOptions& slurm = options_.slurm;
  Argv words{"sbatch",
             "--parsable",
             "--chdir=/",
             "--output=/dev/null",
             "--nodes=1",
             "--ntasks=1",
             "--kill-on-invalid-dep=yes",
             options_.detach ? "--requeue" : "--no-requeue",
             fmt::format("--array=0-{}{}", tasks - 1,
                         options_.jobs > 0 ? fmt::format("%{}", options_.jobs) : "")};
  const auto add_flag = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.push_back(flag + value);
  };
  add_flag("--partition=", slurm.partition);
  add_flag("--account=", slurm.account);
  add_flag("--time=", slurm.time);
  add_flag("--mem=", slurm.memory);
  add_flag("--cpus-per-task=", slurm.cpus.empty() && options_.threads > 0
                                   ? std::to_string(options_.threads)
                                   : slurm.cpus);
  if (stage.uses_device) add_flag("--gres=gpu:", slurm.gpus);
  words.insert(words.end(), slurm.others.begin(), slurm.others.end());
  return words;
}

// The script opens the log itself, since sbatch would interpret a % or a backslash in the path.
std::string SlurmSubmission::make_script(const JobFolder& folder,
                                         std::span<const Task> tasks) const {
  std::string script = "#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n";
  for (size_t i = 0; i < tasks.size(); ++i) {
    script += fmt::format(
        "{}) exec >>{} 2>&1; set -- {};;\n", i, to_shell_line({folder.log_of(tasks[i].name)}),
        to_shell_line(command_of_task(options_.worker, folder, tasks[i], options_.threads)));
  }
  script += "esac\n";
  if (options_.threads == 0) script += "set -- \"$@\" --threads \"${SLURM_CPUS_ON_NODE:-0}\"\n";
  for (uint32_t retry = 0; options_.detach && retry < options_.retries; ++retry)
    script += "\"$@\" && exit\n";
  return script + "exec \"$@\"\n";
}

void SlurmSubmission::submit(const PendingJob& job, size_t index) {
  std::string previous_ids;
  for (size_t s = 0; s < job.stages.size(); ++s) {
    const Stage& stage = job.stages[s];
    const std::string name = "vbake-" + stage.pass;
    names_.insert(name);
    std::string ids;
    for (size_t first = 0; first < stage.tasks.size(); first += array_limit_) {
      const size_t count = std::min(array_limit_, stage.tasks.size() - first);
      const StagedFile script(job.folder.path() / "script");
      const std::string text =
          make_script(job.folder, std::span(stage.tasks).subspan(first, count));
      write_file(script.path(), as_bytes(text));
      Argv words = sbatch_words(stage, count);
      if (!previous_ids.empty()) words.push_back("--dependency=afterok" + previous_ids);
      words.insert(words.end(), {"--job-name=" + name, script.path()});
      const std::string reply = run_slurm_command(words);
      arrays_.push_back({reply.substr(0, reply.find_first_of(";\n")),
                         index,
                         s,
                         {static_cast<uint32_t>(first), static_cast<uint32_t>(count)}});
      if (const size_t mark = reply.find(';'); mark != std::string::npos)
        cluster_ = reply.substr(mark + 1, reply.find('\n') - mark - 1);
      ids += ':' + arrays_.back().id;
    }
    previous_ids = ids;
  }
}

// Queries by job name, since squeue fails on an id that it has forgotten.
std::map<std::string, SlurmState> SlurmSubmission::query() const {
  std::istringstream lines(run_without_user_filters(
      {"squeue", "--me", "--all", "--noheader", "--array", "--states=all", "--format=%i %T %N",
       fmt::format("--name={}", fmt::join(names_, ","))},
      cluster_));
  std::map<std::string, SlurmState> states;
  for (std::string line; std::getline(lines, line);) {
    std::string id;
    SlurmState state;
    std::istringstream(line) >> id >> state.state >> state.node;
    states[id] = state;
  }
  return states;
}

}  // namespace vbake
