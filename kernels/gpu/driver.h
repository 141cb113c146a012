// The little that vbake needs of OpenCL or CUDA. A failure throws, naming the device and the call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vbake::kernel {

// Memory on a device. The handle's bytes are what a kernel takes as its argument.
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
    const auto bytes = std::as_bytes(std::span(&value, 1));
    entries.emplace_back(bytes.begin(), bytes.end());
  }

  std::vector<std::vector<std::byte>> entries;
};

// An in-order command queue for one host thread. Each call blocks until its work is done.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void write(const Buffer& buffer, std::span<const std::byte> bytes) = 0;
  virtual void read(const Buffer& buffer, std::span<std::byte> bytes) = 0;
  virtual void launch(const char* entry, size_t groups, const Arguments& arguments) = 0;
};

struct DeviceInfo {
  std::string name;  // as --device takes it
  std::string model;
  std::string driver;
  bool is_gpu = false;
  uint64_t memory = 0;
  uint64_t largest_buffer = 0;
  std::string problem;  // why the device cannot be used; empty if it can
};

// A device with the entry points of entries.cl built for it.
class Driver {
 public:
  virtual ~Driver() = default;
  virtual Buffer allocate(size_t bytes) = 0;
  virtual std::unique_ptr<Queue> open_queue() = 0;
};

// If an API has no device, its list has one entry that says why. Libraries load on first use.
std::vector<DeviceInfo> list_opencl_devices();
std::vector<DeviceInfo> list_cuda_devices();

std::unique_ptr<Driver> open_opencl(size_t index, const std::string& source);
std::unique_ptr<Driver> open_cuda(size_t index);

}  // namespace vbake::kernel
