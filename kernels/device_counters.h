#pragma once

#include <cstdint>

namespace vbake::kernel {

// What it cost to feed a GPU. All are zero for the CPU.
struct DeviceCounters {
  double host_seconds = 0;  // in the trace and the bounces: see host_thread_seconds
  double kernel_seconds = 0;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_from_device = 0;
  uint64_t blocking_calls = 0;  // transfers and waits
  uint64_t launches = 0;
  uint64_t waves = 0;

  DeviceCounters& operator+=(const DeviceCounters& more);
};

// The processor time that this thread has used so far, outside any UncountedTime.
double host_thread_seconds();

// Its lifetime is left out of host_thread_seconds. A driver may spin while it waits.
class UncountedTime {
 public:
  UncountedTime() = default;
  UncountedTime(const UncountedTime&) = delete;
  UncountedTime& operator=(const UncountedTime&) = delete;
  ~UncountedTime();

 private:
  double counted_ = host_thread_seconds();
};

}  // namespace vbake::kernel
