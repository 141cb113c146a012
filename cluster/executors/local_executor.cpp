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
    for (start_ready(); count_workers(&Worker::is_busy) > 0; start_ready()) {
      std::this_thread::sleep_for(kLocalPoll);
      observer_.running(*std::ranges::find_if(workers_, &Worker::is_busy)->stage, 0);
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

  // A worker stays for more tasks of its job, which then need not read the scene again.
  struct Worker {
    size_t job;
    std::unique_ptr<Process> process;
    const Stage* stage = nullptr;
    const Task* task = nullptr;  // null between tasks
    bool is_dismissed = false;

    bool is_busy() const { return task != nullptr; }
    bool is_idle() const { return !is_busy() && !is_dismissed; }
  };

  template <class Predicate>
  size_t count_workers(Predicate predicate) const {
    return static_cast<size_t>(std::ranges::count_if(workers_, predicate));
  }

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
      while (progress.started < stage.tasks.size() &&
             count_workers(&Worker::is_busy) < options_.chosen_jobs())
        start(j, stage, stage.tasks[progress.started++]);
    }
    dismiss_spare_workers();
  }

  void start(size_t job, const Stage& stage, const Task& task) {
    auto worker = std::ranges::find_if(
        workers_, [&](const Worker& other) { return other.job == job && other.is_idle(); });
    if (worker != workers_.end()) {
      hand_out({task.name, threads_for(stage)}, *worker->process);
    } else {
      const JobFolder& folder = jobs_[job].folder;
      Argv command = command_of_task(options_.worker, folder, task, threads_for(stage));
      // A user's --worker may be a script that has something to do for each task.
      if (options_.is_worker_vbake || options_.worker == executable_)
        command.emplace_back("--stay");
      worker = workers_.insert(workers_.end(),
                               {job, std::make_unique<Process>(command, folder.log_of(task.name))});
    }
    worker->stage = &stage;
    worker->task = &task;
  }

  // The most workers that a job can still keep busy at once.
  size_t workers_wanted(size_t job) const {
    const JobProgress& progress = progress_[job];
    size_t wanted = 0;
    for (size_t s = progress.stage; s < jobs_[job].stages.size(); ++s) {
      const size_t ended = s == progress.stage ? progress.ended : 0;
      wanted = std::max(wanted, jobs_[job].stages[s].tasks.size() - ended);
      if (progress.failed) break;
    }
    return wanted;
  }

  // An idle worker holds memory, so it counts against --jobs.
  void dismiss_spare_workers() {
    for (Worker& worker : workers_) {
      if (!worker.is_idle()) continue;
      const auto stays = [](const Worker& other) { return !other.is_dismissed; };
      const auto shares_job = [&](const Worker& other) {
        return stays(other) && other.job == worker.job;
      };
      worker.is_dismissed = count_workers(stays) > options_.chosen_jobs() ||
                            count_workers(shares_job) > workers_wanted(worker.job);
      if (worker.is_dismissed) worker.process->hang_up();
    }
  }

  // Also notices the end of a task whose worker stays.
  bool reap_if_ended(Worker& worker) {
    const std::optional<std::string> failure = worker.process->poll();
    if (worker.is_busy() && worker.process->hear()) end_task(worker, "");
    if (worker.is_busy() && failure) end_task(worker, *failure);
    return failure.has_value();
  }

  void end_task(Worker& worker, const std::string& failure) {
    const Task& task = *std::exchange(worker.task, nullptr);
    observer_.ended(worker.job, *worker.stage, task, {failure, host_name()});
    JobProgress& progress = progress_[worker.job];
    progress.failed = progress.failed || !failure.empty();
    if (++progress.ended == worker.stage->tasks.size() && !progress.failed)
      progress = {progress.stage + 1};
  }

  const Path executable_ = executable_path();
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
