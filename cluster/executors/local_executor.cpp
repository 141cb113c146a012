#include <list>
#include <thread>

#include "bake/parallel.h"
#include "cluster/executors/executor.h"

namespace vbake {
namespace {

constexpr std::chrono::milliseconds kLocalPoll{5};

class LocalRound {
 public:
  LocalRound(const std::vector<PendingJob>& jobs, const RunOptions& options, TaskObserver& observer)
      : jobs_(jobs), options_(options), observer_(observer), places_(jobs.size()) {}
  LocalRound(const LocalRound&) = delete;
  LocalRound& operator=(const LocalRound&) = delete;

  ~LocalRound() {
    for (const Worker& worker : workers_) worker.process->ask_to_stop();
  }

  void run() {
    for (start_ready(); !workers_.empty(); start_ready()) {
      std::this_thread::sleep_for(kLocalPoll);
      observer_.running(*workers_.front().stage, 0);
      workers_.remove_if([&](Worker& worker) { return has_ended(worker); });
    }
  }

 private:
  struct Place {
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

  // A stage with fewer tasks than workers has more processors for each.
  uint32_t threads_for(const Stage& stage) const {
    if (options_.threads > 0) return options_.threads;
    const size_t at_once =
        std::min<size_t>(options_.chosen_jobs(), stage.tasks.size() * jobs_.size());
    return static_cast<uint32_t>((processor_count() + at_once - 1) / at_once);
  }

  void start_ready() {
    for (size_t c = 0; c < jobs_.size(); ++c) {
      Place& place = places_[c];
      if (place.stage == jobs_[c].stages.size()) continue;
      const Stage& stage = jobs_[c].stages[place.stage];
      const JobFolder& folder = jobs_[c].folder;
      while (place.started < stage.tasks.size() && workers_.size() < options_.chosen_jobs()) {
        const Task& task = stage.tasks[place.started++];
        const Argv command = command_of_task(options_.worker, folder, task, threads_for(stage));
        workers_.push_back(
            {c, &stage, &task, std::make_unique<Process>(command, folder.log_of(task.name))});
      }
    }
  }

  bool has_ended(Worker& worker) {
    const std::optional<std::string> failure = worker.process->poll();
    if (!failure) return false;
    observer_.ended(worker.job, *worker.stage, *worker.task, {*failure, host_name()});
    Place& place = places_[worker.job];
    place.failed = place.failed || !failure->empty();
    if (++place.ended == worker.stage->tasks.size() && !place.failed) place = {place.stage + 1};
    return true;
  }

  const std::vector<PendingJob>& jobs_;
  const RunOptions& options_;
  TaskObserver& observer_;
  std::vector<Place> places_;
  std::list<Worker> workers_;
};

}  // namespace

void run_local(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer) {
  LocalRound(jobs, options, observer).run();
}

}  // namespace vbake
