#include <list>
#include <thread>

#include "bake/parallel.h"
#include "cluster/executors/executor.h"

namespace vbake {
namespace {

constexpr std::chrono::milliseconds kLocalPoll{2};

class LocalRound {
 public:
  LocalRound(const std::vector<PendingJob>& jobs, const RunOptions& options, TaskObserver& observer)
      : jobs_(jobs), options_(options), observer_(observer), progress_(jobs.size()) {}
  LocalRound(const LocalRound&) = delete;
  LocalRound& operator=(const LocalRound&) = delete;

  ~LocalRound() {
    for (const Worker& worker : workers_) worker.process->ask_to_stop();
  }

  void run() {
    for (start_ready(); !workers_.empty(); start_ready()) {
      std::this_thread::sleep_for(kLocalPoll);
      observer_.running(*workers_.front().stage, 0);
      workers_.remove_if([&](Worker& worker) { return reap_if_ended(worker); });
    }
  }

 private:
  struct JobProgress {
    size_t stage = 0;
    size_t started = 0;
    size_t ended = 0;
    bool failed = false;
  };

  struct Worker {
    size_t job;
    const Stage* stage;
    const Task* task;
    std::unique_ptr<Process> process;
  };

  // When a stage has fewer tasks than there are workers, each task gets more processors.
  uint32_t threads_for(const Stage& stage) const {
    if (options_.threads > 0) return options_.threads;
    const size_t at_once =
        std::min<size_t>(options_.chosen_jobs(), stage.tasks.size() * jobs_.size());
    return static_cast<uint32_t>((processor_count() + at_once - 1) / at_once);
  }

  void start_ready() {
    for (size_t j = 0; j < jobs_.size(); ++j) {
      JobProgress& progress = progress_[j];
      if (progress.stage == jobs_[j].stages.size()) continue;
      const Stage& stage = jobs_[j].stages[progress.stage];
      const JobFolder& folder = jobs_[j].folder;
      while (progress.started < stage.tasks.size() && workers_.size() < options_.chosen_jobs()) {
        const Task& task = stage.tasks[progress.started++];
        const Argv command = command_of_task(options_.worker, folder, task, threads_for(stage));
        workers_.push_back(
            {j, &stage, &task, std::make_unique<Process>(command, folder.log_of(task.name))});
      }
    }
  }

  bool reap_if_ended(Worker& worker) {
    const std::optional<std::string> failure = worker.process->poll();
    if (!failure) return false;
    observer_.ended(worker.job, *worker.stage, *worker.task, {*failure, host_name()});
    JobProgress& progress = progress_[worker.job];
    progress.failed = progress.failed || !failure->empty();
    if (++progress.ended == worker.stage->tasks.size() && !progress.failed)
      progress = {progress.stage + 1};
    return true;
  }

  const std::vector<PendingJob>& jobs_;
  const RunOptions& options_;
  TaskObserver& observer_;
  std::vector<JobProgress> progress_;
  std::list<Worker> workers_;
};

}  // namespace

void run_local(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer) {
  LocalRound(jobs, options, observer).run();
}

}  // namespace vbake
