// Slurm through its own commands. Their failures throw, with what they printed.
#pragma once

#include "cluster/executors/executor.h"

namespace vbake {

// Some of a stage's tasks. The index in the array counts from the first of them.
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

// Cancels all that it has submitted, unless it is told to let go.
class SlurmSubmission {
 public:
  explicit SlurmSubmission(const RunOptions& options);
  SlurmSubmission(const SlurmSubmission&) = delete;
  SlurmSubmission& operator=(const SlurmSubmission&) = delete;
  ~SlurmSubmission();

  // Each stage waits for all of the one before, and is cancelled if any of that fails.
  void submit(const PendingJob& job, size_t index);

  const std::vector<SlurmArray>& arrays() const { return arrays_; }

  // By ID_INDEX. Slurm forgets a task some minutes after its end.
  std::map<std::string, SlurmState> query() const;

  void let_go() { arrays_.clear(); }

 private:
  Argv sbatch_words(const Stage& stage, size_t tasks) const;
  std::string make_script(const JobFolder& folder, std::span<const Task> tasks) const;

  const RunOptions& options_;
  size_t array_limit_;
  std::vector<SlurmArray> arrays_;
  std::set<std::string> names_;
  std::string cluster_;  // if sbatch was sent to another
};

}  // namespace vbake
