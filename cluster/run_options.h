#pragma once

#include <array>
#include <functional>
#include <optional>

#include "bake/passes/job_paths.h"
#include "io/files.h"
#include "kernels/isa.h"

namespace vbake {

// With kPlan nothing runs: the tasks are written out for another farm manager.
enum class Executor { kInline, kLocal, kSlurm, kPlan };
inline constexpr std::array<std::string_view, 3> kExecutorNames{"inline", "local", "slurm"};

// Each is handed to sbatch unless it is empty.
struct SlurmOptions {
  std::string partition;
  std::string account;
  std::string time;
  std::string memory;
  std::string cpus;
  std::string gpus;  // for the tasks that use a device
  std::vector<std::string> others;
};

// Told the pass that is running and the share of the job that is done. It may throw, to stop it.
using Progress = std::function<void(const std::string& pass, double done)>;

// Where and how a job runs. Only the devices and `isa` change the result's bits.
struct RunOptions {
  std::vector<std::string> devices;  // as --device takes them; none is auto
  std::optional<Path> kernel_dir;
  std::optional<kernel::Isa> isa;
  uint32_t threads = 0;  // of each task; 0 for its share of the processors
  std::optional<uint32_t> shards;
  std::optional<Path> work;     // without one, a temporary folder serves
  std::optional<Path> scratch;  // inline only: `work` then gets the last pass's file alone

  Executor executor = Executor::kInline;
  uint32_t jobs = 0;  // tasks at once; 0 leaves it to the executor
  uint32_t retries = 2;
  Path worker = "vbake";  // the binary that runs a task
  SlurmOptions slurm;
  bool detach = false;
  std::vector<Path> plan_files;  // .json or .ninja

  std::optional<Path> trace;
  Progress progress;

  // The tasks run on machines that may be unlike this one.
  bool is_for_farm() const { return executor == Executor::kSlurm || executor == Executor::kPlan; }

  // Nobody waits for the tasks, so the last of them writes the outputs.
  bool hands_over() const { return detach || executor == Executor::kPlan; }

  // These are what was asked for, or else what suits the executor.
  kernel::Isa chosen_isa() const;
  std::vector<std::string> chosen_devices() const;
  uint32_t chosen_jobs() const;
  uint32_t chosen_shards(double core_seconds) const;
};

// Throws BadInput, naming the flag.
void validate(const RunOptions& options);

// As require_outputs, with the trace and the plans among them.
void require_outputs(std::vector<Path> outputs, const RunOptions& options,
                     const std::vector<Path>& inputs);

// The folders that the options name, made if need be, or a temporary one. Throws BadInput.
class WorkFolders {
 public:
  explicit WorkFolders(const RunOptions& options);

  const Path& work() const { return work_; }
  JobPaths paths() const { return {work_, own_scratch_ ? own_scratch_->path() : work_}; }

 private:
  std::optional<TemporaryFolder> own_work_;
  std::optional<TemporaryFolder> own_scratch_;
  Path work_;
};

}  // namespace vbake
