// Liveness without locks or a daemon: a running process keeps renewing a file's modification time.
#pragma once

#include <chrono>
#include <thread>

#include "io/files.h"

namespace vbake {

// A file's owner counts as dead after this long without a heartbeat. That allows for a slow file
// server, and for clocks that differ by a minute or two.
inline constexpr std::chrono::seconds kHeartbeatLife{300};

// Sets a file's modification time to now, if the file exists and may be written.
void touch(const Path& path);

// The time since a file was modified, or the maximum duration if the file is missing.
std::chrono::duration<double> age_of(const Path& path);

class Heartbeat {
 public:
  explicit Heartbeat(const Path& path);

 private:
  std::jthread thread_;
};

// While a Lease exists, `gc` spares every folder that the job uses.
class Lease {
 public:
  explicit Lease(const Path& job_folder);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

 private:
  Path path_;
  Heartbeat heartbeat_;
};

// Leases a job that no process waits for, until end_farm_lease is called or a week has passed.
void lease_for_farm(const Path& job_folder);
void end_farm_lease(const Path& job_folder);

bool is_leased(const Path& job_folder);

}  // namespace vbake
