// Liveness without locks or a daemon: a running process keeps renewing a file's modification time.
#pragma once

#include <chrono>

#include "io/files.h"

namespace vbake {

// A file's owner counts as dead after this long without a heartbeat. That allows for a slow file
// server, and for clocks that differ by a minute or two.
inline constexpr std::chrono::seconds kHeartbeatLife{300};

// Sets a file's modification time to now, if the file exists and may be written.
void touch(const Path& path);

// The time since a file was modified, or the maximum duration if the file is missing. A file that
// cannot be examined counts as new, so that nobody removes it.
std::chrono::duration<double> age_of(const Path& path);

// Touches a file or folder now and then. One thread serves all of a process's heartbeats.
class Heartbeat {
 public:
  enum class IfMissing { kSkip, kCreate };

  explicit Heartbeat(Path path, IfMissing if_missing = IfMissing::kSkip);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace vbake
