// What a network file system does that a local one does not: it hides another host's new files for
// a while, and it answers ESTALE for a file that another host has replaced.
#pragma once

#include <chrono>
#include <functional>
#include <system_error>

#include "io/files.h"

namespace vbake {

// Runs `attempt` again, a few times, while it ends with ESTALE. It must open its file anew each
// time. Returns the last attempt's error.
std::error_code retry_if_stale(const std::function<void(std::error_code&)>& attempt);

// The time for which a disk may hide what other hosts wrote before this object was made. On a local
// disk it is over at once.
class GracePeriod {
 public:
  // `place` need not exist.
  explicit GracePeriod(const Path& place);

  bool is_over() const { return std::chrono::steady_clock::now() >= end_; }

  // Returns once `is_seen` holds or the period is over. `while_waiting` may throw.
  void wait_until(const std::function<bool()>& is_seen,
                  const std::function<void()>& while_waiting) const;

 private:
  std::chrono::steady_clock::time_point end_;
};

}  // namespace vbake
