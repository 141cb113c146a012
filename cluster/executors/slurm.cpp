#include "cluster/executors/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "io/temporary.h"

namespace vbake {
namespace {

std::string run_slurm_command(const std::string& name, const Argv& words) {
  const ProcessResult finished = run_and_wait(words);
  if (!finished.succeeded) throw SlurmFailure(fmt::format("{} failed: {}", name, finished.err));
  return finished.out;
}

// Runs squeue or scancel without the filter variables that a user's profile may set, which would
// hide vbake's jobs.
std::string run_without_user_filters(Argv words, const std::string& cluster) {
  const std::string name = words[0];
  if (!cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster);
  for (const std::string filter :
       {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_STATES", "SQUEUE_PARTITION",
        "SQUEUE_QOS", "SCANCEL_ACCOUNT", "SCANCEL_INTERACTIVE", "SCANCEL_NAME", "SCANCEL_PARTITION",
        "SCANCEL_QOS", "SCANCEL_STATE", "SCANCEL_WCKEY"})
    words.insert(words.begin(), {"-u", filter});
  words.insert(words.begin(), "env");
  return run_slurm_command(name, words);
}

// A site may bound both an array's highest index and its number of tasks. Each task also counts
// towards MaxJobCount.
size_t query_array_limit() {
  const std::string config = run_slurm_command("scontrol", {"scontrol", "show", "config"});
  size_t limit = SIZE_MAX;
  for (const char* key : {"\nMaxArraySize", "max_array_tasks", "\nMaxJobCount"}) {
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

// A job for several partitions shows the reason of one, and may still start in another.
SlurmHindrance SlurmState::hindrance() const {
  if (state == "REQUEUE_HOLD" || state == "RESV_DEL_HOLD" || state == "SPECIAL_EXIT")
    return SlurmHindrance::kPassing;
  if (state != "PENDING") return SlurmHindrance::kNone;
  const SlurmHindrance judged = judge_reason(reason);
  const bool has_other_partition = partitions.find(',') != std::string::npos;
  return judged == SlurmHindrance::kLasting && has_other_partition ? SlurmHindrance::kPassing
                                                                   : judged;
}

SlurmQueue::SlurmQueue(const std::string& listing) {
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    std::string id;
    SlurmState known;
    for (std::string* field : {&id, &known.state, &known.node, &known.partitions})
      std::getline(fields, *field, '|');
    std::getline(fields, known.reason);
    states_[id] = known;
  }
}

// Tasks that were cancelled before they started are listed once, under their array's id.
const SlurmState* SlurmQueue::find(const std::string& array, uint32_t index) const {
  auto found = states_.find(fmt::format("{}_{}", array, index));
  if (found == states_.end()) found = states_.find(array);
  return found != states_.end() ? &found->second : nullptr;
}

// The limit is asked for once, so that a later round can wait for a controller that is silent.
SlurmSubmission::SlurmSubmission(const RunOptions& options) : options_(options) {
  static const size_t limit = query_array_limit();
  array_limit_ = limit;
}

SlurmSubmission::~SlurmSubmission() { cancel(arrays_); }

void SlurmSubmission::cancel(const std::vector<std::string>& arrays) const {
  if (arrays.empty()) return;
  try {
    Argv words{"scancel", "--quiet"};
    words.insert(words.end(), arrays.begin(), arrays.end());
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

std::string SlurmSubmission::submit(const JobFolder& folder, const Stage& stage, Range tasks,
                                    const std::vector<std::string>& after) {
  const std::string name = "vbake-" + stage.pass;
  names_.insert(name);
  const StagedFile script(folder.path() / "script");
  write_file(script.path(), as_bytes(make_script(
                                folder, std::span(stage.tasks).subspan(tasks.first, tasks.count))));
  Argv words = sbatch_words(stage, tasks.count);
  if (!after.empty())
    words.push_back(fmt::format("--dependency=afterok:{}", fmt::join(after, ":")));
  words.insert(words.end(), {"--job-name=" + name, script.path()});
  const std::string reply = run_slurm_command("sbatch", words);
  if (const size_t mark = reply.find(';'); mark != std::string::npos)
    cluster_ = reply.substr(mark + 1, reply.find('\n') - mark - 1);
  return arrays_.emplace_back(reply.substr(0, reply.find_first_of(";\n")));
}

// Queries by job name, since squeue fails on an id that it has forgotten.
SlurmQueue SlurmSubmission::query() const {
  return SlurmQueue(run_without_user_filters(
      {"squeue", "--me", "--all", "--noheader", "--array", "--states=all",
       "--format=%i|%T|%N|%P|%r", fmt::format("--name={}", fmt::join(names_, ","))},
      cluster_));
}

bool SlurmSubmission::has_user_jobs() const {
  try {
    return run_without_user_filters({"squeue", "--me", "--all", "--noheader", "--format=job:%i"},
                                    cluster_)
               .find("job:") != std::string::npos;
  } catch (const SlurmFailure&) {
    return true;
  }
}

}  // namespace vbake
