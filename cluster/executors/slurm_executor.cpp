#include <fmt/core.h>

#include <thread>

#include "cluster/executors/slurm.h"
#include "cluster/stopwatch.h"

namespace vbake {
namespace {

constexpr double kShortestPoll = 0.25;  // seconds
constexpr double kLongestPoll = 10;
constexpr double kControllerTimeout = 600;  // seconds to keep retrying while squeue fails

// Tracks one job's tasks in Slurm, a stage at a time.
class SlurmJobTracker {
 public:
  SlurmJobTracker(const PendingJob& job, size_t job_index) : job_(job), job_index_(job_index) {}

  bool is_over() const { return stage_ == job_.stages.size(); }
  const Stage& stage() const { return job_.stages[stage_]; }

  void update(const SlurmSubmission& submission, const std::map<std::string, SlurmState>& states,
              TaskObserver& observer) {
    for (const SlurmArray& array : submission.arrays()) {
      if (array.job != job_index_ || array.stage != stage_) continue;
      for (uint32_t i = 0; i < array.tasks.count; ++i) {
        const Task& task = stage().tasks[array.tasks.first + i];
        const auto known = states.find(fmt::format("{}_{}", array.id, i));
        if (known != states.end() && !known->second.is_over()) continue;
        if (!ended_.insert(task.name).second) continue;
        const TaskExit outcome =
            known != states.end() ? read_state(known->second) : guess_exit(task);
        failed_ = failed_ || !outcome.failure.empty();
        observer.ended(job_index_, stage(), task, outcome);
      }
      if (ended_.size() < stage().tasks.size()) continue;
      stage_ = failed_ ? job_.stages.size() : stage_ + 1;
      ended_.clear();
    }
  }

 private:
  static TaskExit read_state(const SlurmState& known) {
    return {known.state == "COMPLETED" ? "" : "Slurm says " + known.state, known.node,
            known.state == "CANCELLED"};
  }

  static TaskExit guess_exit(const Task& task) {
    return {is_present(task.output) ? "" : "it left Slurm's queue without its file", "", true};
  }

  const PendingJob& job_;
  size_t job_index_;
  size_t stage_ = 0;
  std::set<std::string> ended_;
  bool failed_ = false;
};

}  // namespace

void run_slurm(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer) {
  SlurmSubmission submission(options);
  std::vector<SlurmJobTracker> trackers;
  for (size_t j = 0; j < jobs.size(); ++j) {
    observer.running(jobs[j].stages.front(), 0);
    submission.submit(jobs[j], j);
    trackers.emplace_back(jobs[j], j);
  }
  const Stopwatch waiting;
  Stopwatch since_asked;
  Stopwatch since_answered;
  for (;;) {
    const auto busy = std::ranges::find(trackers, false, &SlurmJobTracker::is_over);
    if (busy == trackers.end()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    observer.running(busy->stage(), 0);
    if (since_asked.seconds() < std::clamp(waiting.seconds() / 30, kShortestPoll, kLongestPoll))
      continue;
    since_asked = {};
    std::map<std::string, SlurmState> states;
    try {
      states = submission.query();
    } catch (const std::runtime_error&) {
      if (since_answered.seconds() > kControllerTimeout) throw;
      continue;
    }
    since_answered = {};
    for (SlurmJobTracker& tracker : trackers) tracker.update(submission, states, observer);
  }
}

std::vector<std::string> submit_to_slurm(const PendingJob& job, const RunOptions& options) {
  SlurmSubmission submission(options);
  submission.submit(job, 0);
  std::vector<std::string> ids;
  for (const SlurmArray& array : submission.arrays()) ids.push_back(array.id);
  submission.release();
  return ids;
}

}  // namespace vbake
