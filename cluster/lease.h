// Leases tell `gc` which jobs are alive. A job takes its lease before it writes its manifest, since
// `gc` removes a job that has only the manifest.
#pragma once

#include <optional>

#include "io/heartbeat.h"

namespace vbake {

// While a Lease exists, `gc` spares every folder that the job uses.
class Lease {
 public:
  explicit Lease(const Path& job_folder);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

 private:
  Path file_;
  std::optional<Heartbeat> heartbeat_;
};

// Leases a job that no process waits for, until end_farm_lease is called or a week has passed.
void lease_for_farm(const Path& job_folder);
void end_farm_lease(const Path& job_folder);
bool has_farm_lease(const Path& job_folder);

bool is_leased(const Path& job_folder);

}  // namespace vbake
