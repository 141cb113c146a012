// The little that vbake needs of OpenCL or CUDA. A failure throws DeviceFailure.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/device.h"

namespace vbake::kernel {

// Memory on a device. The handle's bytes are what a kernel takes as its argument. It may be dropped
// while kernels that use it are still queued.
struct Buffer {
  uint64_t handle = 0;
  size_t bytes = 0;
  std::shared_ptr<void> owner;
};

// Values for a kernel's parameters, in order.
class Arguments {
 public:
  template <class... Values>
  explicit Arguments(const Values&... values) {
    (add(values), ...);
  }

  void add(const Buffer& buffer) { add(buffer.handle); }
  void add(const Arguments& more) {
    entries.insert(entries.end(), more.entries.begin(), more.entries.end());
  }

  template <class T>
  void add(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0);
    entries.emplace_back(reinterpret_cast<const char*>(&value), sizeof value);
  }

  std::vector<std::string> entries;  // a short string needs no allocation
};

struct Upload {
  Buffer to;
  std::span<const std::byte> bytes;
};

struct Download {
  Buffer from;
  size_t offset = 0;
  std::span<std::byte> bytes;

  // Fills `values`, from value number `first` of the buffer on.
  template <class T>
  Download(Buffer buffer, size_t first, std::span<T> values)
      : from(std::move(buffer)), offset(first * sizeof(T)), bytes(std::as_writable_bytes(values)) {}
};

struct DeviceInfo {
  std::string name;  // as --device takes it
  std::string model;
  std::string driver;
  bool is_gpu = false;
  uint64_t memory = 0;
  uint64_t largest_buffer = 0;
  std::string problem;        // why the device cannot be used; empty if it can
  bool is_exclusive = false;  // whether only one process at a time can use it
};

// The seconds that each entry point has run for, by the device's own clock.
using KernelTimes = std::map<std::string, double>;

// A device with the entry points of entries.cl built for it, and one in-order queue. Any thread may
// call it, one at a time. The host's bytes must last until `wait` has ended, even if it throws.
class Driver {
 public:
  virtual ~Driver() = default;
  virtual uint64_t free_memory() = 0;
  virtual Buffer allocate(size_t bytes) = 0;
  virtual void enqueue(const Upload& upload) = 0;
  virtual void enqueue(const Download& download) = 0;
  virtual void launch(const char* entry, size_t groups, const Arguments& arguments) = 0;
  virtual KernelTimes wait() = 0;  // gives the times since the last wait
};

// If an API has no device, its list has one entry that says why. Libraries load on first use.
std::vector<DeviceInfo> list_opencl_devices();
std::vector<DeviceInfo> list_cuda_devices();

std::unique_ptr<Driver> open_opencl(size_t index, const std::string& source);
std::unique_ptr<Driver> open_cuda(size_t index);

}  // namespace vbake::kernel
