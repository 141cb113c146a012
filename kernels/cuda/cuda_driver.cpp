#include <cuda.h>
#include <fmt/core.h>

#include <array>

#include "kernels/gpu/driver.h"
#include "kernels/gpu/embedded.h"
#include "kernels/gpu/records.h"
#include "kernels/gpu/shared_library.h"

namespace vbake::kernel {
namespace {

struct Cuda : SharedLibrary {
  Cuda() : SharedLibrary("libcuda.so.1") {}

  VB_LOADED(cuCtxSetCurrent);
  VB_LOADED(cuDeviceGet);
  VB_LOADED(cuDeviceGetAttribute);
  VB_LOADED(cuDeviceGetCount);
  VB_LOADED(cuDeviceGetName);
  VB_LOADED(cuDevicePrimaryCtxRelease);
  VB_LOADED(cuDevicePrimaryCtxRetain);
  VB_LOADED(cuDeviceTotalMem);
  VB_LOADED(cuDriverGetVersion);
  VB_LOADED(cuGetErrorString);
  VB_LOADED(cuInit);
  VB_LOADED(cuLaunchKernel);
  VB_LOADED(cuMemAlloc);
  VB_LOADED(cuMemFree);
  VB_LOADED(cuMemcpyDtoHAsync);
  VB_LOADED(cuMemcpyHtoDAsync);
  VB_LOADED(cuModuleGetFunction);
  VB_LOADED(cuModuleLoadData);
  VB_LOADED(cuModuleUnload);
  VB_LOADED(cuStreamCreate);
  VB_LOADED(cuStreamDestroy);
  VB_LOADED(cuStreamSynchronize);
};

const Cuda& cu() {
  static const Cuda library;
  return library;
}

void check_cuda(CUresult status, const std::string& doing) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  cu().cuGetErrorString(status, &cause);
  throw std::runtime_error(
      fmt::format("{}: {}", doing, cause != nullptr ? cause : "an unknown failure"));
}

struct CudaDevice {
  std::string name;
  std::shared_ptr<CUctx_st> context;
  std::shared_ptr<CUmod_st> module;

  void check(CUresult status, const std::string& doing) const {
    check_cuda(status, name + ": while " + doing);
  }

  // Each thread has its own current context.
  void enter() const { check(cu().cuCtxSetCurrent(context.get()), "opening it"); }
};

class CudaQueue : public Queue {
 public:
  explicit CudaQueue(const CudaDevice& device) : device_(device) {
    device.enter();
    CUstream stream = nullptr;
    device.check(cu().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "opening a stream");
    stream_.reset(stream, cu().cuStreamDestroy);
  }

  void write(const Buffer& buffer, std::span<const std::byte> bytes) override {
    device_.check(cu().cuMemcpyHtoDAsync(buffer.handle, bytes.data(), bytes.size(), stream_.get()),
                  "taking data");
    device_.check(cu().cuStreamSynchronize(stream_.get()), "taking data");
  }

  void read(const Buffer& buffer, std::span<std::byte> bytes) override {
    device_.check(cu().cuMemcpyDtoHAsync(bytes.data(), buffer.handle, bytes.size(), stream_.get()),
                  "running kernels");
    device_.check(cu().cuStreamSynchronize(stream_.get()), "running kernels");
  }

  void launch(const char* entry, size_t groups, const Arguments& arguments) override {
    const std::string doing = fmt::format("launching {}", entry);
    CUfunction function = nullptr;
    device_.check(cu().cuModuleGetFunction(&function, device_.module.get(), entry), doing);
    std::vector<void*> values;
    for (const auto& value : arguments.entries)
      values.push_back(const_cast<std::byte*>(value.data()));
    device_.check(cu().cuLaunchKernel(function, static_cast<unsigned>(groups), 1, 1, VB_GROUP_SIZE,
                                      1, 1, 0, stream_.get(), values.data(), nullptr),
                  doing);
    device_.check(cu().cuStreamSynchronize(stream_.get()), doing);
  }

 private:
  const CudaDevice& device_;
  std::shared_ptr<CUstream_st> stream_;
};

class CudaDriver : public Driver {
 public:
  explicit CudaDriver(size_t index) {
    device_.name = fmt::format("cuda:{}", index);
    CUdevice id = 0;
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    device_.check(cu().cuDeviceGet(&id, static_cast<int>(index)), "opening it");
    device_.check(cu().cuDevicePrimaryCtxRetain(&context, id), "opening it");
    device_.context.reset(context, [id](CUcontext) { cu().cuDevicePrimaryCtxRelease(id); });
    device_.enter();
    device_.check(cu().cuModuleLoadData(&module, embedded_file("entries.fatbin").data()),
                  "loading the kernels");
    device_.module.reset(module, [context](CUmodule loaded) {
      cu().cuCtxSetCurrent(context);
      cu().cuModuleUnload(loaded);
    });
  }

  Buffer allocate(size_t bytes) override {
    device_.enter();
    CUdeviceptr address = 0;
    device_.check(cu().cuMemAlloc(&address, bytes), fmt::format("setting aside {} bytes", bytes));
    const auto release = [address, context = device_.context](void*) {
      cu().cuCtxSetCurrent(context.get());
      cu().cuMemFree(address);
    };
    return {address, bytes, std::shared_ptr<void>(nullptr, release)};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<CudaQueue>(device_); }

 private:
  CudaDevice device_;
};

DeviceInfo describe_cuda_device(int index) {
  CUdevice id = 0;
  std::array<char, 256> model{};
  size_t memory = 0;
  int version = 0;
  int major = 0;
  int minor = 0;
  for (const CUresult status :
       {cu().cuDeviceGet(&id, index), cu().cuDeviceGetName(model.data(), model.size(), id),
        cu().cuDeviceTotalMem(&memory, id), cu().cuDriverGetVersion(&version),
        cu().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, id),
        cu().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, id)}) {
    check_cuda(status, "asking for its properties");
  }
  std::string problem;
  if (version / 1000 < CUDA_VERSION / 1000)
    problem = fmt::format("its driver is for CUDA {}, and this vbake needs {}", version / 1000,
                          CUDA_VERSION / 1000);
  if (10 * major + minor < VBAKE_OLDEST_CUDA_ARCHITECTURE)
    problem = fmt::format("its architecture is sm_{}{}, and this vbake needs sm_{}", major, minor,
                          VBAKE_OLDEST_CUDA_ARCHITECTURE);
  return {fmt::format("cuda:{}", index),
          model.data(),
          fmt::format("{}.{}", version / 1000, version % 1000 / 10),
          true,
          memory,
          memory,
          problem};
}

}  // namespace

std::vector<DeviceInfo> list_cuda_devices() {
  try {
    int count = 0;
    check_cuda(cu().cuInit(0), "starting its driver");
    check_cuda(cu().cuDeviceGetCount(&count), "counting devices");
    if (count == 0) throw std::runtime_error("its driver offers no device");
    std::vector<DeviceInfo> devices(static_cast<size_t>(count));
    for (size_t i = 0; i < devices.size(); ++i)
      devices[i] = describe_cuda_device(static_cast<int>(i));
    return devices;
  } catch (const std::runtime_error& failure) {
    return {{"cuda", "", "", false, 0, 0, failure.what()}};
  }
}

std::unique_ptr<Driver> open_cuda(size_t index) { return std::make_unique<CudaDriver>(index); }

}  // namespace vbake::kernel
