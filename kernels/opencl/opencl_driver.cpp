#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <map>

#include "kernels/gpu/driver.h"
#include "kernels/gpu/records.h"
#include "kernels/gpu/shared_library.h"

namespace vbake::kernel {
namespace {

struct OpenCl : SharedLibrary {
  OpenCl() : SharedLibrary("libOpenCL.so.1") {}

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
  VB_LOADED(clGetDeviceIDs);
  VB_LOADED(clGetDeviceInfo);
  VB_LOADED(clGetPlatformIDs);
  VB_LOADED(clGetProgramBuildInfo);
  VB_LOADED(clReleaseCommandQueue);
  VB_LOADED(clReleaseContext);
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

std::vector<cl_device_id> find_cl_devices() {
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
  return "";
}

struct ClDevice {
  std::string name;
  cl_device_id id = nullptr;
  Owned<cl_context> context;
  Owned<cl_program> program;

  void check(cl_int status, const std::string& doing) const {
    const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
                        status == CL_INVALID_BUFFER_SIZE;
    if (status == CL_SUCCESS) return;
    throw std::runtime_error(fmt::format("{}: {} while {} (OpenCL status {})", name,
                                         memory ? "out of memory or resources" : "failed", doing,
                                         status));
  }

  // Creates a handle, checks it and owns it. `create` takes a pointer to write its status to.
  template <class Create, class Release>
  auto own(const std::string& doing, Create create, Release release) const {
    cl_int status = CL_SUCCESS;
    auto handle = create(&status);
    check(status, doing);
    return Owned<decltype(handle)>(handle, release);
  }
};

cl_mem memory_of(const Buffer& buffer) { return static_cast<cl_mem>(buffer.owner.get()); }

class ClQueue : public Queue {
 public:
  explicit ClQueue(const ClDevice& device)
      : device_(device),
        queue_(device.own(
            "opening a queue",
            [&](cl_int* s) {
              return cl().clCreateCommandQueue(device.context.get(), device.id, 0, s);
            },
            [](cl_command_queue queue) {
              cl().clFinish(queue);
              cl().clReleaseCommandQueue(queue);
            })) {}

  void write(const Buffer& buffer, std::span<const std::byte> bytes) override {
    device_.check(cl().clEnqueueWriteBuffer(queue_.get(), memory_of(buffer), CL_TRUE, 0,
                                            bytes.size(), bytes.data(), 0, nullptr, nullptr),
                  "taking data");
  }

  void read(const Buffer& buffer, std::span<std::byte> bytes) override {
    device_.check(cl().clEnqueueReadBuffer(queue_.get(), memory_of(buffer), CL_TRUE, 0,
                                           bytes.size(), bytes.data(), 0, nullptr, nullptr),
                  "running kernels");
  }

  // A cl_kernel holds its arguments, so each queue has cl_kernels of its own.
  void launch(const char* entry, size_t groups, const Arguments& arguments) override {
    const std::string doing = fmt::format("launching {}", entry);
    Owned<cl_kernel>& kernel = kernels_[entry];
    if (!kernel)
      kernel = device_.own(
          doing, [&](cl_int* s) { return cl().clCreateKernel(device_.program.get(), entry, s); },
          cl().clReleaseKernel);
    for (cl_uint i = 0; i < arguments.entries.size(); ++i) {
      const std::vector<std::byte>& bytes = arguments.entries[i];
      device_.check(cl().clSetKernelArg(kernel.get(), i, bytes.size(), bytes.data()), doing);
    }
    const size_t group = VB_GROUP_SIZE;
    const size_t threads = groups * group;
    device_.check(cl().clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 1, nullptr, &threads,
                                              &group, 0, nullptr, nullptr),
                  doing);
    device_.check(cl().clFinish(queue_.get()), doing);
  }

 private:
  const ClDevice& device_;
  std::map<std::string, Owned<cl_kernel>> kernels_;
  Owned<cl_command_queue> queue_;
};

class ClDriver : public Driver {
 public:
  ClDriver(size_t index, const std::string& source) {
    ClDevice& d = device_;
    d.name = fmt::format("opencl:{}", index);
    d.id = find_cl_devices().at(index);
    d.context = d.own(
        "opening it",
        [&](cl_int* s) { return cl().clCreateContext(nullptr, 1, &d.id, nullptr, nullptr, s); },
        cl().clReleaseContext);
    const char* text = source.c_str();
    d.program = d.own(
        "reading the kernels",
        [&](cl_int* s) {
          return cl().clCreateProgramWithSource(d.context.get(), 1, &text, nullptr, s);
        },
        cl().clReleaseProgram);
    if (cl().clBuildProgram(d.program.get(), 1, &d.id, "-cl-std=CL1.2 -w", nullptr, nullptr) ==
        CL_SUCCESS)
      return;
    size_t size = 0;
    cl().clGetProgramBuildInfo(d.program.get(), d.id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    cl().clGetProgramBuildInfo(d.program.get(), d.id, CL_PROGRAM_BUILD_LOG, size, log.data(),
                               nullptr);
    throw std::runtime_error(fmt::format("{}: the kernels did not build:\n{}", d.name, log));
  }

  Buffer allocate(size_t bytes) override {
    const auto memory = device_.own(
        fmt::format("setting aside {} bytes", bytes),
        [&](cl_int* s) {
          return cl().clCreateBuffer(device_.context.get(), CL_MEM_READ_WRITE, bytes, nullptr, s);
        },
        cl().clReleaseMemObject);
    return {reinterpret_cast<uintptr_t>(memory.get()), bytes, memory};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<ClQueue>(device_); }

 private:
  ClDevice device_;
};

}  // namespace

std::vector<DeviceInfo> list_opencl_devices() {
  std::vector<DeviceInfo> devices;
  std::string problem = "no driver offers a device";
  try {
    for (cl_device_id id : find_cl_devices()) {
      const auto type = cl_device_value<cl_device_type>(id, CL_DEVICE_TYPE);
      devices.push_back({fmt::format("opencl:{}", devices.size()), cl_text(id, CL_DEVICE_NAME),
                         cl_text(id, CL_DRIVER_VERSION),
                         (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0,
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
