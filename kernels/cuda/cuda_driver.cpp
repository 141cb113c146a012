#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "kernels/gpu/driver.h"
#include "kernels/gpu/embedded.h"
#include "kernels/gpu/records.h"
#include "kernels/gpu/shared_library.h"

namespace vbake::kernel {
namespace {

struct Cuda : SharedLibrary {
  Cuda() : SharedLibrary("libcuda.so.1") {}

  VB_LOADED(cuCtxSetCurrent);
  VB_LOADED(cuCtxSynchronize);
  VB_LOADED(cuDeviceGet);
  VB_LOADED(cuDeviceGetAttribute);
  VB_LOADED(cuDeviceGetCount);
  VB_LOADED(cuDeviceGetName);
  VB_LOADED(cuDevicePrimaryCtxRelease);
  VB_LOADED(cuDevicePrimaryCtxRetain);
  VB_LOADED(cuDeviceTotalMem);
  VB_LOADED(cuDriverGetVersion);
  VB_LOADED(cuEventCreate);
  VB_LOADED(cuEventDestroy);
  VB_LOADED(cuEventElapsedTime);
  VB_LOADED(cuEventRecord);
  VB_LOADED(cuGetErrorString);
  VB_LOADED(cuInit);
  VB_LOADED(cuLaunchKernel);
  VB_LOADED(cuMemAlloc);
  VB_LOADED(cuMemFree);
  VB_LOADED(cuMemGetInfo);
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
  throw DeviceFailure(
      fmt::format("{}: {}", doing, cause != nullptr ? cause : "an unknown failure"));
}

class CudaDriver : public Driver {
 public:
  explicit CudaDriver(size_t index) : name_(fmt::format("cuda:{}", index)) {
    CUdevice id = 0;
    int mode = 0;
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    CUstream stream = nullptr;
    check(cu().cuDeviceGet(&id, static_cast<int>(index)), "opening it");
    check(cu().cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, id), "opening it");
    const bool is_exclusive = mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    check(cu().cuDevicePrimaryCtxRetain(&context, id),
          is_exclusive ? "opening it, which its exclusive compute mode allows one process at a time"
                       : "opening it");
    // Making a context and ending it take longer than a small bake. So the process keeps it for its
    // next bake, unless that would lock other processes out.
    context_.reset(context, [id, is_exclusive](CUcontext) {
      if (is_exclusive) cu().cuDevicePrimaryCtxRelease(id);
    });
    enter();
    check(cu().cuModuleLoadData(&module, embedded_file("entries.fatbin").data()),
          "loading the kernels");
    module_ = own([module] { cu().cuModuleUnload(module); }, module);
    check(cu().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "opening a stream");
    stream_ = own([stream] { cu().cuStreamDestroy(stream); }, stream);
  }

  // Not all that is free can be had: the kernels' stacks come out of it too.
  uint64_t free_memory() override {
    enter();
    size_t free = 0;
    size_t total = 0;
    check(cu().cuMemGetInfo(&free, &total), "asking for its free memory");
    return free / 10 * 9;
  }

  Buffer allocate(size_t bytes) override {
    enter();
    CUdeviceptr address = 0;
    check(cu().cuMemAlloc(&address, bytes), fmt::format("setting aside {} bytes", bytes));
    return {address, bytes, own([address] { cu().cuMemFree(address); }, this)};
  }

  void enqueue(const Upload& upload) override {
    enter();
    check(cu().cuMemcpyHtoDAsync(upload.to.handle, upload.bytes.data(), upload.bytes.size(),
                                 stream_.get()),
          "taking data");
  }

  void enqueue(const Download& download) override {
    enter();
    check(cu().cuMemcpyDtoHAsync(download.bytes.data(), download.from.handle + download.offset,
                                 download.bytes.size(), stream_.get()),
          "running kernels");
  }

  void launch(const char* entry, size_t groups, const Arguments& arguments) override {
    enter();
    const std::string doing = fmt::format("launching {}", entry);
    CUfunction& function = functions_[entry];
    if (function == nullptr)
      check(cu().cuModuleGetFunction(&function, module_.get(), entry), doing);
    std::vector<void*> values;
    values.reserve(arguments.entries.size());
    for (const std::string& value : arguments.entries)
      values.push_back(const_cast<char*>(value.data()));
    record_event(2 * launched_.size());
    check(cu().cuLaunchKernel(function, static_cast<unsigned>(groups), 1, 1, VB_GROUP_SIZE, 1, 1, 0,
                              stream_.get(), values.data(), nullptr),
          doing);
    record_event(2 * launched_.size() + 1);
    launched_.push_back(entry);
  }

  KernelTimes wait() override {
    const std::vector<const char*> launched = std::exchange(launched_, {});
    enter();
    check(cu().cuStreamSynchronize(stream_.get()), "running kernels");
    KernelTimes times;
    for (size_t i = 0; i < launched.size(); ++i) {
      float milliseconds = 0;
      check(cu().cuEventElapsedTime(&milliseconds, events_[2 * i].get(), events_[2 * i + 1].get()),
            "timing kernels");
      times[launched[i]] += 1e-3 * milliseconds;
    }
    return times;
  }

 private:
  // Each launch has two events of its own, since the GPU may be idle between it and the next.
  void record_event(size_t index) {
    if (index == events_.size()) {
      CUevent event = nullptr;
      check(cu().cuEventCreate(&event, CU_EVENT_DEFAULT), "timing kernels");
      events_.push_back(own([event] { cu().cuEventDestroy(event); }, event));
    }
    check(cu().cuEventRecord(events_[index].get(), stream_.get()), "timing kernels");
  }

  void check(CUresult status, const std::string& doing) const {
    if (status != CUDA_SUCCESS) check_cuda(status, name_ + ": while " + doing);
  }

  // Each thread has its own current context.
  void enter() const { check(cu().cuCtxSetCurrent(context_.get()), "opening it"); }

  // Any thread may drop the handle, even while queued kernels still need it.
  template <class Release, class T>
  std::shared_ptr<T> own(Release release, T* handle) const {
    return {handle, [release, context = context_](T*) {
              if (cu().cuCtxSetCurrent(context.get()) != CUDA_SUCCESS) return;
              cu().cuCtxSynchronize();
              release();
            }};
  }

  std::string name_;
  std::shared_ptr<CUctx_st> context_;
  std::shared_ptr<CUmod_st> module_;
  std::shared_ptr<CUstream_st> stream_;
  std::map<std::string, CUfunction> functions_;
  std::vector<std::shared_ptr<CUevent_st>> events_;
  std::vector<const char*> launched_;  // since the last wait
};

std::string name_cuda_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// Machine code runs on later GPUs of the same major architecture, with any driver of the toolkit's
// major version. Other GPUs compile the newest architecture's PTX, for which the driver must be as
// new as the toolkit.
std::string find_cuda_problem(int architecture, int driver, int mode) {
  constexpr std::array kBuilt{VBAKE_CUDA_ARCHITECTURES};
  const bool has_machine_code = std::ranges::any_of(
      kBuilt, [&](int built) { return built / 10 == architecture / 10 && built <= architecture; });
  if (!has_machine_code && architecture < kBuilt.back())
    return fmt::format("its architecture is sm_{}, and this vbake is built for sm_{}", architecture,
                       fmt::join(kBuilt, ", sm_"));
  const int needed = has_machine_code ? CUDA_VERSION / 1000 * 1000 : CUDA_VERSION;
  if (driver < needed)
    return fmt::format("its driver is for CUDA {}, and this vbake needs {}",
                       name_cuda_version(driver), name_cuda_version(needed));
  return mode == CU_COMPUTEMODE_PROHIBITED ? "its compute mode is prohibited" : "";
}

DeviceInfo describe_cuda_device(int index) {
  DeviceInfo info{fmt::format("cuda:{}", index), "", "", true, 0, 0, ""};
  const auto ask = [](CUresult status) { check_cuda(status, "asking for its properties"); };
  try {
    CUdevice id = 0;
    std::array<char, 256> model{};
    size_t memory = 0;
    int driver = 0;
    ask(cu().cuDeviceGet(&id, index));
    ask(cu().cuDeviceGetName(model.data(), model.size(), id));
    ask(cu().cuDeviceTotalMem(&memory, id));
    ask(cu().cuDriverGetVersion(&driver));
    const auto attribute = [&](CUdevice_attribute what) {
      int value = 0;
      ask(cu().cuDeviceGetAttribute(&value, what, id));
      return value;
    };
    const int mode = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
    info.model = model.data();
    info.driver = name_cuda_version(driver);
    info.memory = info.largest_buffer = memory;
    info.is_exclusive = mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    info.problem = find_cuda_problem(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                     driver, mode);
  } catch (const DeviceFailure& failure) {
    info.problem = failure.what();
  }
  return info;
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
