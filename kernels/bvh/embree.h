// Includes Embree 3 or 4, and wraps its handles in owning pointers.
#pragma once

#if VBAKE_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <fmt/core.h>

#include <memory>
#include <stdexcept>

namespace vbake::kernel {

template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    Release(handle);
  }
};
using EmbreeDevice = std::unique_ptr<RTCDeviceTy, Releaser<rtcReleaseDevice>>;

inline void check(RTCDevice device) {
  const RTCError status = rtcGetDeviceError(device);
  if (status == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != RTC_ERROR_NONE)
    throw std::runtime_error(fmt::format("Embree failed with status {}", static_cast<int>(status)));
}

inline EmbreeDevice make_embree_device(const std::string& config) {
  EmbreeDevice device(rtcNewDevice(config.c_str()));
  check(device.get());
  return device;
}

}  // namespace vbake::kernel
