#include "io/heartbeat.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "io/descriptor.h"
#include "io/shared_disk.h"

namespace vbake {
namespace {

constexpr std::chrono::seconds kHeartbeatInterval{20};

// The thread runs only while there are paths, so that a library's user keeps none of ours.
class Heartbeats {
 public:
  static Heartbeats& of_process() {
    static Heartbeats heartbeats;
    return heartbeats;
  }

  void add(const Path& path, Heartbeat::IfMissing if_missing) {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { beat(stop); });
    paths_.emplace(path, if_missing);
  }

  void remove(const Path& path) {
    std::jthread idle;  // joined once the mutex is free
    const std::lock_guard lock(mutex_);
    paths_.erase(paths_.find(path));
    if (paths_.empty()) idle = std::move(thread_);
  }

 private:
  void beat(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (
        !stopped_.wait_for(lock, stop, kHeartbeatInterval, [&] { return stop.stop_requested(); })) {
      for (const auto& [path, if_missing] : paths_) {
        if (if_missing == Heartbeat::IfMissing::kCreate)
          const Descriptor created(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
        touch(path);
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::multimap<Path, Heartbeat::IfMissing> paths_;
  std::jthread thread_;
};

}  // namespace

// With null times, utimensat uses the file server's clock, and needs only write access to the file.
void touch(const Path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::chrono::duration<double> age_of(const Path& path) {
  std::filesystem::file_time_type written;
  const std::error_code problem = retry_if_stale(
      [&](std::error_code& failed) { written = std::filesystem::last_write_time(path, failed); });
  if (problem == std::errc::no_such_file_or_directory) return std::chrono::duration<double>::max();
  if (problem) return {};
  return std::filesystem::file_time_type::clock::now() - written;
}

Heartbeat::Heartbeat(Path path, IfMissing if_missing) : path_(std::move(path)) {
  Heartbeats::of_process().add(path_, if_missing);
}

Heartbeat::~Heartbeat() { Heartbeats::of_process().remove(path_); }

}  // namespace vbake
