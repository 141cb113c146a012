#pragma once

#include <array>
#include <functional>
#include <optional>

#include "bake/passes/job_paths.h"
#include "bake/passes/memory_folder.h"
#include "io/files.h"
#include "io/temporary.h"
#include "kernels/isa.h"

namespace vbake {

// With kPlan nothing runs: the tasks are written out for another farm manager.
enum class Executor { kInline, kLocal, kSlurm, kPlan };
inline constexpr std::array<std::string_view, 3> kExecutorNames{"inline", "local", "slurm"};

// Each option is passed to sbatch unless it is empty.
struct SlurmOptions {
  std::string partition;
  std::string account;
  std::string time;
  std::string memory;
  std::string cpus;
  std::string gpus;  // for the tasks that use a device
  std::vector<std::string> others;
};

// Called with the running pass and the fraction of the job that is done. May throw to stop the job.
using Progress = std::function<void(const std::string& pass, double done)>;

// Where and how a job runs. Only the devices and `isa` change the result's bits.
struct RunOptions {
  std::vector<std::string> devices;  // as --device takes them; empty means auto
  std::optional<Path> kernel_dir;
  std::optional<kernel::Isa> isa;
  uint32_t threads = 0;  // per task; 0 gives each task its share of the processors
  std::optional<uint32_t> shards;
  std::optional<Path> work;     // defaults to a temporary folder
  std::optional<Path> scratch;  // inline only: `work` then gets the last pass's file alone

  Executor executor = Executor::kInline;
  uint32_t jobs = 0;  // tasks at once; 0 leaves it to the executor
  uint32_t retries = 2;
  Path worker = "vbake";         // the binary that runs a task
  bool is_worker_vbake = false;  // known to be the command itself, and not a script around it
  SlurmOptions slurm;
  bool detach = false;
  std::vector<Path> plan_files;  // .json or .ninja

  std::optional<Path> trace;
  Progress progress;
  // Called once with each cause of an unusual wait.
  std::function<void(const std::string&)> waiting;

  // Whether the tasks run on other machines, which may be unlike this one.
  bool is_for_farm() const { return executor == Executor::kSlurm || executor == Executor::kPlan; }

  // Whether the tasks are left to run unattended, with a write task to write the outputs.
  bool hands_over() const { return detach || executor == Executor::kPlan; }

  // Each returns the value that was asked for, or else a default that suits the executor.
  kernel::Isa chosen_isa() const;
  std::vector<std::string> chosen_devices() const;
  uint32_t chosen_jobs() const;
  uint32_t chosen_shards(double core_seconds) const;

  // How many times a bake takes chosen_shards, in rounds of ever smaller shards.
  uint32_t chosen_shard_rounds(double core_seconds) const;

  // The most shards of consolidate that pay for themselves. May be 0.
  uint32_t chosen_consolidate_shards(size_t vertices) const;
};

// Throws BadInput, naming the flag.
void validate(const RunOptions& options);

// Checks `outputs` and the options' trace and plan files, as the overload in io/files.h does. Also
// refuses to overwrite a digest.
void require_outputs(std::vector<Path> outputs, const RunOptions& options,
                     const std::vector<Path>& inputs);

// The work and scratch folders that the options name, created if need be. Without `work`, a
// temporary folder is used; if no other process will read it, its pass files stay in memory. Throws
// BadInput.
class WorkFolders {
 public:
  explicit WorkFolders(const RunOptions& options);

  const Path& work() const { return work_; }
  JobPaths paths() const { return {work_, own_scratch_ ? own_scratch_->path() : work_}; }

 private:
  std::optional<TemporaryFolder> own_work_;
  std::optional<TemporaryFolder> own_scratch_;
  Path work_;
  std::optional<MemoryFolder> memory_;
};

}  // namespace vbake
