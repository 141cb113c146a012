// Drives Slurm through its command-line tools.
#pragma once

#include "cluster/executors/executor.h"
#include "cluster/executors/slurm_reasons.h"

namespace vbake {

// A command has failed. The message has what it printed.
class SlurmFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct SlurmState {
  std::string state;  // such as RUNNING or NODE_FAIL
  std::string node;
  std::string partitions;
  std::string reason;

  bool is_over() const;
  SlurmHindrance hindrance() const;
};

// What Slurm knows of vbake's tasks. It forgets a task some minutes after it ends.
class SlurmQueue {
 public:
  explicit SlurmQueue(const std::string& listing);

  // Null for a task that is forgotten.
  const SlurmState* find(const std::string& array, uint32_t index) const;

 private:
  std::map<std::string, SlurmState> states_;
};

// The destructor cancels every submitted array, unless release has been called.
class SlurmSubmission {
 public:
  explicit SlurmSubmission(const RunOptions& options);
  SlurmSubmission(const SlurmSubmission&) = delete;
  SlurmSubmission& operator=(const SlurmSubmission&) = delete;
  ~SlurmSubmission();

  // The most tasks that the site allows in one array.
  size_t array_limit() const { return array_limit_; }

  // Submits some of a stage's tasks as one array, and returns its id. It waits for the arrays in
  // `after`, and is cancelled if any of their tasks fails.
  std::string submit(const JobFolder& folder, const Stage& stage, Range tasks,
                     const std::vector<std::string>& after);

  SlurmQueue query() const;

  // Whether the user has any job that has not ended, vbake's or not.
  bool has_user_jobs() const;

  // Does not throw, and says on stderr if it fails.
  void cancel(const std::vector<std::string>& arrays) const;

  // Returns the ids of all arrays, and leaves them to run.
  std::vector<std::string> release() { return std::exchange(arrays_, {}); }

 private:
  Argv sbatch_words(const Stage& stage, size_t tasks) const;
  std::string make_script(const JobFolder& folder, std::span<const Task> tasks) const;

  const RunOptions& options_;
  size_t array_limit_;
  std::vector<std::string> arrays_;
  std::set<std::string> names_;
  std::string cluster_;  // set only if sbatch submitted to another cluster
};

}  // namespace vbake
