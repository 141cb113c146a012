// Stands in for cuda_driver.cpp in a build that found no nvcc.
#include "kernels/gpu/driver.h"

namespace vbake::kernel {

constexpr const char* kNoCuda = "this vbake was built without nvcc";

std::vector<DeviceInfo> list_cuda_devices() { return {{"cuda", "", "", false, 0, 0, kNoCuda}}; }

std::unique_ptr<Driver> open_cuda(size_t /*index*/) { throw DeviceFailure(kNoCuda); }

}  // namespace vbake::kernel
