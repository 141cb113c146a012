// Liveness without locks or a daemon: a file's date, renewed while its owner runs.
#pragma once

#include <chrono>
#include <thread>

#include "io/files.h"

namespace vbake {

// Long enough for a slow file server, and for clocks that differ by a minute or two.
inline constexpr std::chrono::seconds kHeartbeatLife{300};

// Sets the date to now, if the file is there and may be written.
void touch(const Path& path);

// Very long if the file is missing.
std::chrono::duration<double> age_of(const Path& path);

class Heartbeat {
 public:
  explicit Heartbeat(const Path& path);

 private:
  std::jthread thread_;
};

// Keeps `gc` off all that a job uses, for as long as it lives.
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

// The same for a job that nobody waits for: until it is done, and for a week at most.
void lease_for_farm(const Path& job_folder);
void end_farm_lease(const Path& job_folder);

bool is_leased(const Path& job_folder);

}  // namespace vbake
