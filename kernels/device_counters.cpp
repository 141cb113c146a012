#include "kernels/device_counters.h"

#include <ctime>

namespace vbake::kernel {
namespace {

thread_local double uncounted_seconds = 0;

}  // namespace

DeviceCounters& DeviceCounters::operator+=(const DeviceCounters& more) {
  host_seconds += more.host_seconds;
  kernel_seconds += more.kernel_seconds;
  bytes_to_device += more.bytes_to_device;
  bytes_from_device += more.bytes_from_device;
  blocking_calls += more.blocking_calls;
  launches += more.launches;
  waves += more.waves;
  return *this;
}

double host_thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec) -
         uncounted_seconds;
}

UncountedTime::~UncountedTime() {
  const double spent = host_thread_seconds() - counted_;
  uncounted_seconds += spent;
}

}  // namespace vbake::kernel
