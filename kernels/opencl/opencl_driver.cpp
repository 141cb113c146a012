#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "kernels/gpu/driver.h"
#include "kernels/gpu/records.h"
#include "kernels/gpu/shared_library.h"
#include "kernels/opencl/build_log.h"

namespace vbake::kernel {
namespace {

struct OpenCl : SharedLibrary {
  // The first call starts the loader. Khronos's then cuts this variable at its colons, in place,
  // and workers would inherit only the first driver.
  OpenCl() : SharedLibrary("libOpenCL.so.1") {
    char* drivers = std::getenv("OCL_ICD_FILENAMES");
    const std::string whole = drivers != nullptr ? drivers : "";
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count);
    if (drivers != nullptr && whole != drivers) std::ranges::copy(whole, drivers);
  }

  VB_LOADED(clBuildProgram);
  VB_LOADED(clCreateBuffer);
  VB_LOADED(clCreateCommandQueue);
  VB_LOADED(clCreateContext);
  VB_LOADED(clCreateKernel);
  VB_LOADED(clCreateProgramWithSource);
  VB_LOADED(clEnqueueNDRangeKernel);
  VB_LOADED(clEnqueueReadBuffer);
  VB_LOADED(clEnqueueWriteBuffer);
  VB_LOADED(clFinish);
  VB_LOADED(clFlush);
  VB_LOADED(clGetDeviceIDs);
  VB_LOADED(clGetDeviceInfo);
  VB_LOADED(clGetEventInfo);
  VB_LOADED(clGetEventProfilingInfo);
  VB_LOADED(clGetPlatformIDs);
  VB_LOADED(clGetProgramBuildInfo);
  VB_LOADED(clReleaseCommandQueue);
  VB_LOADED(clReleaseContext);
  VB_LOADED(clReleaseEvent);
  VB_LOADED(clReleaseKernel);
  VB_LOADED(clReleaseMemObject);
  VB_LOADED(clReleaseProgram);
  VB_LOADED(clSetKernelArg);
};

const OpenCl& cl() {
  static const OpenCl library;
  return library;
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// PoCL's compiler takes over a dozen signals as it is loaded, which belong to the host program.
class SignalHandlersGuard {
 public:
  SignalHandlersGuard() {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ})
      sigaction(signal, nullptr, &handlers_[signal]);
  }
  SignalHandlersGuard(const SignalHandlersGuard&) = delete;
  SignalHandlersGuard& operator=(const SignalHandlersGuard&) = delete;
  ~SignalHandlersGuard() {
    for (const auto& [signal, handler] : handlers_) sigaction(signal, &handler, nullptr);
  }

 private:
  std::map<int, struct sigaction> handlers_;
};

std::vector<cl_device_id> find_cl_devices() {
  // PoCL crashes if two threads start it at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const SignalHandlersGuard guard;
  constexpr cl_uint kMaxCount = 64;
  std::vector<cl_platform_id> platforms(kMaxCount);
  cl_uint count = 0;
  if (cl().clGetPlatformIDs(kMaxCount, platforms.data(), &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : std::span(platforms).first(std::min(count, kMaxCount))) {
    std::vector<cl_device_id> own(kMaxCount);
    cl_uint found = 0;
    if (cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMaxCount, own.data(), &found) !=
        CL_SUCCESS)
      continue;
    devices.insert(devices.end(), own.begin(), own.begin() + std::min(found, kMaxCount));
  }
  return devices;
}

template <class T>
T cl_device_value(cl_device_id device, cl_device_info what) {
  T value{};
  cl().clGetDeviceInfo(device, what, sizeof value, &value, nullptr);
  return value;
}

std::string cl_text(cl_device_id device, cl_device_info what) {
  return cl_device_value<std::array<char, 1024>>(device, what).data();
}

std::string find_cl_problem(cl_device_id device) {
  const std::string language = cl_text(device, CL_DEVICE_OPENCL_C_VERSION);
  if (cl_device_value<cl_bool>(device, CL_DEVICE_AVAILABLE) == 0)
    return "its driver says that it is not available";
  if (cl_device_value<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == 0)
    return "its driver has no compiler";
  if (language < "OpenCL C 1.2") return fmt::format("it has {}, and 1.2 is needed", language);
  if (cl_device_value<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < VB_GROUP_SIZE)
    return "its work groups are too small";
  if (cl_device_value<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == 0) return "it is big-endian";
  return "";
}

bool is_cl_gpu(cl_device_id device) {
  const auto type = cl_device_value<cl_device_type>(device, CL_DEVICE_TYPE);
  return (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
}

cl_mem memory_of(const Buffer& buffer) { return static_cast<cl_mem>(buffer.owner.get()); }

class ClDriver : public Driver {
 public:
  ClDriver(size_t index, const std::string& source) : name_(fmt::format("opencl:{}", index)) {
    const std::vector<cl_device_id> devices = find_cl_devices();
    check(index < devices.size() ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "opening it");
    id_ = devices[index];
    // With no platform named, the specification leaves the choice to the loader.
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, cl_device_value<cl_context_properties>(id_, CL_DEVICE_PLATFORM), 0};
    context_ = own(
        "opening it",
        [&](cl_int* s) {
          return cl().clCreateContext(properties.data(), 1, &id_, nullptr, nullptr, s);
        },
        cl().clReleaseContext);
    build(source);
    queue_ = own(
        "opening a queue",
        [&](cl_int* s) {
          return cl().clCreateCommandQueue(context_.get(), id_, CL_QUEUE_PROFILING_ENABLE, s);
        },
        [](cl_command_queue queue) {
          cl().clFinish(queue);
          cl().clReleaseCommandQueue(queue);
        });
  }

  // OpenCL cannot say what is free. So some is left for the desktop, or for the host if they share.
  uint64_t free_memory() override {
    const bool is_shared = cl_device_value<cl_bool>(id_, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    return cl_device_value<cl_ulong>(id_, CL_DEVICE_GLOBAL_MEM_SIZE) / 4 * (is_shared ? 2 : 3);
  }

  Buffer allocate(size_t bytes) override {
    const auto memory = own(
        fmt::format("setting aside {} bytes", bytes),
        [&](cl_int* s) {
          return cl().clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, s);
        },
        cl().clReleaseMemObject);
    return {reinterpret_cast<uintptr_t>(memory.get()), bytes, memory};
  }

  void enqueue(const Upload& upload) override {
    submit("taking data", nullptr, [&](cl_event* event) {
      return cl().clEnqueueWriteBuffer(queue_.get(), memory_of(upload.to), CL_FALSE, 0,
                                       upload.bytes.size(), upload.bytes.data(), 0, nullptr, event);
    });
  }

  void enqueue(const Download& download) override {
    submit("giving data back", nullptr, [&](cl_event* event) {
      return cl().clEnqueueReadBuffer(queue_.get(), memory_of(download.from), CL_FALSE,
                                      download.offset, download.bytes.size(), download.bytes.data(),
                                      0, nullptr, event);
    });
  }

  void launch(const char* entry, size_t groups, const Arguments& arguments) override {
    const std::string doing = fmt::format("running {}", entry);
    Owned<cl_kernel>& kernel = kernels_[entry];
    if (!kernel)
      kernel = own(
          doing, [&](cl_int* s) { return cl().clCreateKernel(program_.get(), entry, s); },
          cl().clReleaseKernel);
    for (cl_uint i = 0; i < arguments.entries.size(); ++i) {
      const std::string& bytes = arguments.entries[i];
      check(cl().clSetKernelArg(kernel.get(), i, bytes.size(), bytes.data()), doing);
    }
    const size_t group = VB_GROUP_SIZE;
    const size_t threads = groups * group;
    submit(doing, entry, [&](cl_event* event) {
      return cl().clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 1, nullptr, &threads, &group,
                                         0, nullptr, event);
    });
  }

  // Only its event need tell that a command was cut short.
  KernelTimes wait() override {
    const auto submitted = std::exchange(submitted_, {});
    check(cl().clFinish(queue_.get()), "running kernels");
    KernelTimes times;
    for (const auto& [doing, entry, event] : submitted) {
      cl_int state = CL_COMPLETE;
      check(cl().clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                &state, nullptr),
            doing);
      check(std::min(state, CL_COMPLETE), doing);
      if (entry == nullptr) continue;
      const cl_ulong start = nanoseconds_of(event.get(), CL_PROFILING_COMMAND_START);
      const cl_ulong end = nanoseconds_of(event.get(), CL_PROFILING_COMMAND_END);
      times[entry] += start < end ? 1e-9 * static_cast<double>(end - start) : 0;
    }
    return times;
  }

 private:
  struct Command {
    std::string doing;
    const char* entry;  // null for a transfer
    Owned<cl_event> event;
  };

  // A driver that cannot tell gives 0, which is no reason to fail.
  static cl_ulong nanoseconds_of(cl_event event, cl_profiling_info moment) {
    cl_ulong time = 0;
    cl().clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr);
    return time;
  }

  void check(cl_int status, const std::string& doing) const {
    const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
                        status == CL_INVALID_BUFFER_SIZE;
    if (status == CL_SUCCESS) return;
    throw DeviceFailure(fmt::format("{}: {} while {} (OpenCL status {})", name_,
                                    memory ? "out of memory or resources" : "failed", doing,
                                    status));
  }

  // Without a flush, the command need not start before the next wait.
  template <class Enqueue>
  void submit(const std::string& doing, const char* entry, const Enqueue& command) {
    cl_event event = nullptr;
    check(command(&event), doing);
    submitted_.push_back({doing, entry, {event, cl().clReleaseEvent}});
    check(cl().clFlush(queue_.get()), doing);
  }

  // Creates a handle, checks it and owns it. `create` takes a pointer to write its status to.
  template <class Create, class Release>
  Owned<std::invoke_result_t<Create, cl_int*>> own(const std::string& doing, Create create,
                                                   Release release) const {
    cl_int status = CL_SUCCESS;
    auto handle = create(&status);
    check(status, doing);
    return {handle, release};
  }

  void build(const std::string& source) {
    const char* text = source.c_str();
    program_ = own(
        "reading the kernels",
        [&](cl_int* s) {
          return cl().clCreateProgramWithSource(context_.get(), 1, &text, nullptr, s);
        },
        cl().clReleaseProgram);
    // By default a quotient or a root may be off by three units in the last place.
    std::string options = "-cl-std=CL1.2 -w";
    if ((cl_device_value<cl_device_fp_config>(id_, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
      options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (cl().clBuildProgram(program_.get(), 1, &id_, options.c_str(), nullptr, nullptr) ==
        CL_SUCCESS)
      return;
    size_t size = 0;
    cl().clGetProgramBuildInfo(program_.get(), id_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    cl().clGetProgramBuildInfo(program_.get(), id_, CL_PROGRAM_BUILD_LOG, size, log.data(),
                               nullptr);
    throw DeviceFailure(fmt::format("{}: the kernels did not build:\n{}", name_,
                                    name_lines_in_log(log.substr(0, log.find('\0')), source)));
  }

  std::string name_;
  cl_device_id id_ = nullptr;
  Owned<cl_context> context_;
  Owned<cl_program> program_;
  std::map<std::string, Owned<cl_kernel>> kernels_;
  std::vector<Command> submitted_;
  Owned<cl_command_queue> queue_;
};

}  // namespace

std::vector<DeviceInfo> list_opencl_devices() {
  std::vector<DeviceInfo> devices;
  std::string problem = "no driver offers a device";
  try {
    for (cl_device_id id : find_cl_devices()) {
      devices.push_back({fmt::format("opencl:{}", devices.size()), cl_text(id, CL_DEVICE_NAME),
                         cl_text(id, CL_DRIVER_VERSION), is_cl_gpu(id),
                         cl_device_value<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                         cl_device_value<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                         find_cl_problem(id)});
    }
  } catch (const std::runtime_error& failure) {
    problem = failure.what();
  }
  if (devices.empty()) devices.push_back({"opencl", "", "", false, 0, 0, problem});
  return devices;
}

std::unique_ptr<Driver> open_opencl(size_t index, const std::string& source) {
  return std::make_unique<ClDriver>(index, source);
}

}  // namespace vbake::kernel
