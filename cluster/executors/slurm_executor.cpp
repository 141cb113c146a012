#include <fmt/core.h>

#include <thread>

#include "cluster/executors/slurm.h"
#include "cluster/stopwatch.h"

namespace vbake {
namespace {

constexpr double kShortestPoll = 0.25;  // seconds
constexpr double kLongestPoll = 10;
constexpr double kPatience = 600;  // with a controller that does not answer

// Follows one chain, a stage at a time.
class SlurmFollower {
 public:
  SlurmFollower(const Chain& chain, size_t index) : chain_(chain), index_(index) {}

  bool is_over() const { return stage_ == chain_.stages.size(); }
  const Stage& stage() const { return chain_.stages[stage_]; }

  void update(const SlurmSubmission& submission, const std::map<std::string, SlurmState>& states,
              Watcher& watcher) {
    for (const SlurmArray& array : submission.arrays()) {
      if (array.chain != index_ || array.stage != stage_) continue;
      for (uint32_t i = 0; i < array.tasks.count; ++i) {
        const Task& task = stage().tasks[array.tasks.first + i];
        const auto known = states.find(fmt::format("{}_{}", array.id, i));
        if (known != states.end() && !known->second.is_over()) continue;
        if (!ended_.insert(task.name).second) continue;
        const Ending ending =
            known != states.end() ? read_state(known->second) : guess_ending(task);
        failed_ = failed_ || !ending.failure.empty();
        watcher.ended(index_, stage(), task, ending);
      }
      if (ended_.size() < stage().tasks.size()) continue;
      stage_ = failed_ ? chain_.stages.size() : stage_ + 1;
      ended_.clear();
    }
  }

 private:
  static Ending read_state(const SlurmState& known) {
    return {known.state == "COMPLETED" ? "" : "Slurm says " + known.state, known.node,
            known.state == "CANCELLED"};
  }

  static Ending guess_ending(const Task& task) {
    return {is_present(task.output) ? "" : "it left Slurm's queue without its file", "", true};
  }

  const Chain& chain_;
  size_t index_;
  size_t stage_ = 0;
  std::set<std::string> ended_;
  bool failed_ = false;
};

}  // namespace

void run_slurm(const std::vector<Chain>& chains, const RunOptions& options, Watcher& watcher) {
  SlurmSubmission submission(options);
  std::vector<SlurmFollower> followers;
  for (size_t c = 0; c < chains.size(); ++c) {
    watcher.running(chains[c].stages.front(), 0);
    submission.submit(chains[c], c);
    followers.emplace_back(chains[c], c);
  }
  const Stopwatch waiting;
  Stopwatch since_asked;
  Stopwatch since_answered;
  for (;;) {
    const auto busy = std::ranges::find(followers, false, &SlurmFollower::is_over);
    if (busy == followers.end()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    watcher.running(busy->stage(), 0);
    if (since_asked.seconds() < std::clamp(waiting.seconds() / 30, kShortestPoll, kLongestPoll))
      continue;
    since_asked = {};
    std::map<std::string, SlurmState> states;
    try {
      states = submission.query();
    } catch (const std::runtime_error&) {
      if (since_answered.seconds() > kPatience) throw;
      continue;
    }
    since_answered = {};
    for (SlurmFollower& follower : followers) follower.update(submission, states, watcher);
  }
}

std::vector<std::string> submit_to_slurm(const Chain& chain, const RunOptions& options) {
  SlurmSubmission submission(options);
  submission.submit(chain, 0);
  std::vector<std::string> ids;
  for (const SlurmArray& array : submission.arrays()) ids.push_back(array.id);
  submission.let_go();
  return ids;
}

}  // namespace vbake
