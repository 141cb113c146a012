#include <fmt/core.h>

#include <thread>

#include "cluster/executors/slurm_job.h"

namespace vbake {
namespace {

constexpr double kShortestPoll = 0.25;  // seconds
constexpr double kLongestPoll = 10;
constexpr double kControllerTimeout = 600;  // seconds to keep asking a controller that is silent
constexpr double kLongestDetach = 8;        // seconds to wait for Slurm's verdict on a detached job

std::string first_line_of(const std::string& text) { return text.substr(0, text.find('\n')); }

class SlurmRound {
 public:
  SlurmRound(std::span<const PendingJob> jobs, const RunOptions& options, TaskObserver& observer)
      : options_(options),
        observer_(observer),
        submission_(options),
        array_size_(submission_.array_limit()) {
    jobs_.reserve(jobs.size());
    for (const PendingJob& job : jobs) jobs_.emplace_back(job, jobs_.size(), submission_, observer);
  }

  bool is_over() const { return std::ranges::all_of(jobs_, &SlurmJob::is_over); }
  bool is_in_doubt() const { return std::ranges::any_of(jobs_, &SlurmJob::is_in_doubt); }
  bool is_submitted() const { return std::ranges::all_of(jobs_, &SlurmJob::is_submitted); }

  std::vector<std::string> release() { return submission_.release(); }

  // Submits as much as the site's limits allow. Slurm takes or refuses an array whole, so arrays
  // shrink until one fits.
  void submit() {
    for (SlurmJob& job : jobs_) {
      while (const size_t count = std::min(job.count_submittable(), array_size_)) {
        observer_.running(job.stage(), 0);
        try {
          job.submit(count);
          array_size_ = std::min(2 * array_size_, submission_.array_limit());
          since_unanswered_.reset();
          since_refused_alone_.reset();
        } catch (const SlurmFailure& failure) {
          const SbatchRefusal refusal = judge_refusal(failure.what());
          if (refusal == SbatchRefusal::kNoAnswer) return wait_for_answer(failure);
          if (refusal != SbatchRefusal::kUserLimit && refusal != SbatchRefusal::kSharedLimit) throw;
          since_unanswered_.reset();
          if (count == 1) return wait_for_place(refusal, failure);
          say_limit(failure);
          array_size_ = count / 2;
        }
      }
    }
  }

  // Waits a while, and asks Slurm what has become of the tasks.
  void poll() {
    const double pause = std::clamp(since_start_.seconds() / 30, kShortestPoll, kLongestPoll);
    for (const Stopwatch paused; paused.seconds() < pause;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      observer_.running(std::ranges::find(jobs_, false, &SlurmJob::is_over)->stage(), 0);
    }
    std::optional<SlurmQueue> queue;
    try {
      queue = submission_.query();
    } catch (const SlurmFailure& failure) {
      if (since_answered_.seconds() > kControllerTimeout) throw;
      return say_once(first_line_of(failure.what()));
    }
    since_answered_ = {};
    for (SlurmJob& job : jobs_) {
      job.update(*queue);
      for (const std::string& reason : job.list_settled_reasons())
        say_once(fmt::format("Slurm does not start {}: {}", job.stage().pass, reason));
    }
  }

 private:
  void wait_for_answer(const SlurmFailure& failure) {
    if (!since_unanswered_) since_unanswered_.emplace();
    if (since_unanswered_->seconds() > kControllerTimeout) throw SlurmFailure(failure);
    say_once(first_line_of(failure.what()));
  }

  // A limit of the user's own that an empty queue does not meet will never be met. One such refusal
  // proves nothing, since the last job may have ended just after it.
  void wait_for_place(SbatchRefusal refusal, const SlurmFailure& failure) {
    if (refusal != SbatchRefusal::kUserLimit || submission_.has_user_jobs()) {
      since_refused_alone_.reset();
    } else if (!since_refused_alone_) {
      since_refused_alone_.emplace();
    } else if (since_refused_alone_->seconds() > kSettledSeconds) {
      throw SlurmFailure(failure);
    }
    say_limit(failure);
  }

  void say_limit(const SlurmFailure& failure) {
    say_once(fmt::format("Slurm takes no more jobs for now, so the rest are submitted later ({})",
                         first_line_of(failure.what())));
  }

  void say_once(const std::string& cause) {
    if (options_.waiting && said_.insert(cause).second) options_.waiting(cause);
  }

  const RunOptions& options_;
  TaskObserver& observer_;
  SlurmSubmission submission_;
  std::vector<SlurmJob> jobs_;
  size_t array_size_;
  Stopwatch since_start_;
  Stopwatch since_answered_;
  std::optional<Stopwatch> since_unanswered_;     // by sbatch
  std::optional<Stopwatch> since_refused_alone_;  // with none of the user's jobs in the queue
  std::set<std::string> said_;
};

// Watches a job until it can be left alone.
class Detaching : public TaskObserver {
 public:
  Detaching(const JobFolder& folder, const RunOptions& options)
      : folder_(folder), options_(options) {}

  void ended(size_t /*job*/, const Stage& /*stage*/, const Task& task,
             const TaskExit& outcome) override {
    if (outcome.failure.empty()) return;
    const Path log = folder_.log_of(task.name);
    throw std::runtime_error(
        fmt::format("task {} failed: {}{}", task.name, outcome.failure,
                    is_present(log) ? " (its log is " + log.string() + ")" : ""));
  }

  void running(const Stage& stage, double /*share*/) override {
    if (options_.progress) options_.progress(stage.pass, 0);
  }

 private:
  const JobFolder& folder_;
  const RunOptions& options_;
};

}  // namespace

void run_slurm(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer) {
  for (SlurmRound round(jobs, options, observer); !round.is_over(); round.poll()) round.submit();
}

std::vector<std::string> submit_to_slurm(const PendingJob& job, const RunOptions& options) {
  Detaching observer(job.folder, options);
  SlurmRound round({&job, 1}, options, observer);
  for (round.submit(); !round.is_submitted(); round.submit()) round.poll();
  for (const Stopwatch waited;
       !round.is_over() && round.is_in_doubt() && waited.seconds() < kLongestDetach;)
    round.poll();
  return round.release();
}

}  // namespace vbake
