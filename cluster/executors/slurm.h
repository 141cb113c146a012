// Drives Slurm through its command-line tools. A command that fails throws, with what it printed.
#pragma once

#include "cluster/executors/executor.h"

namespace vbake {

// A Slurm job array that runs a range of one stage's tasks. Array index 0 is `tasks.first`.
struct SlurmArray {
  std::string id;
  size_t job = 0;
  size_t stage = 0;
  Range tasks;
};

struct SlurmState {
  std::string state;  // such as RUNNING or NODE_FAIL
  std::string node;

  bool is_over() const;
};

// The destructor cancels every submitted array, unless release has been called.
class SlurmSubmission {
 public:
  explicit SlurmSubmission(const RunOptions& options);
  SlurmSubmission(const SlurmSubmission&) = delete;
  SlurmSubmission& operator=(const SlurmSubmission&) = delete;
  ~SlurmSubmission();

  // Each stage waits for every task of the previous stage, and is cancelled if any of them fails.
  void submit(const PendingJob& job, size_t index);

  const std::vector<SlurmArray>& arrays() const { return arrays_; }

  // The tasks' states, keyed by "ARRAYID_INDEX". Slurm forgets a task some minutes after it ends.
  std::map<std::string, SlurmState> query() const;

  void release() { arrays_.clear(); }

 private:
  Argv sbatch_words(const Stage& stage, size_t tasks) const;
  std::string make_script(const JobFolder& folder, std::span<const Task> tasks) const;

  const RunOptions& options_;
  size_t array_limit_;
  std::vector<SlurmArray> arrays_;
  std::set<std::string> names_;
  std::string cluster_;  // set only if sbatch submitted to another cluster
};

}  // namespace vbake
