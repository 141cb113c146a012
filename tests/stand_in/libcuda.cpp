// A stand-in for NVIDIA's libcuda.so.1, with one GPU that runs on the host. It holds its caller to
// the rules of the driver API, and aborts where one is broken. Launches wait until they must run.
//
//   STAND_IN_GPU    "ARCHITECTURE DRIVER MODE FREE_MB", such as "90 13000 0 500"
//   STAND_IN_FAIL   "FUNCTION N once|always": its Nth call fails, and then perhaps every later call
//   STAND_IN_SKIP   an entry point that does nothing
//   STAND_IN_SPOIL  "BYTE N": each download of N bytes or more is filled with that byte
//   STAND_IN_LOG    a file that gets the counts of calls and contexts, and the first wave's size
#include <cuda.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <vector>

#include "tests/stand_in/kernels.h"

namespace stand_in {
namespace {

template <class... Values>
void read_setting(const char* name, Values&... values) {
  if (const char* text = std::getenv(name)) {
    std::istringstream words(text);
    (words >> ... >> values);
  }
}

void require(bool is_kept, const char* rule) {
  if (is_kept) return;
  std::cerr << "the stand-in driver's rule is broken: " << rule << '\n';
  std::abort();
}

// Memory that ends at a page which no kernel may touch. It starts out as NaNs and wild indices.
class Allocation {
 public:
  explicit Allocation(size_t own_size)
      : size(own_size),
        mapped_((size + kPage - 1) / kPage * kPage),
        pages_(static_cast<char*>(
            mmap(nullptr, mapped_ + kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    require(mprotect(pages_, mapped_, PROT_READ | PROT_WRITE) == 0, "the host has the memory");
    std::memset(data(), 0xFF, std::min(size, kGuard));
  }
  Allocation(const Allocation&) = delete;
  ~Allocation() { munmap(pages_, mapped_ + kGuard); }

  char* data() const { return pages_ + mapped_ - size; }

  const size_t size;

 private:
  static constexpr size_t kPage = 4096;
  static constexpr size_t kGuard = size_t{1} << 22;

  size_t mapped_;
  char* pages_;
};

sigjmp_buf before_launches;

struct Gpu {
  Gpu() {
    read_setting("STAND_IN_GPU", architecture, driver, mode, free_megabytes);
    read_setting("STAND_IN_FAIL", failing_function, failing_call, how_often);
    read_setting("STAND_IN_SKIP", skipped_entry);
    read_setting("STAND_IN_SPOIL", spoiling_byte, least_spoiled);
    read_setting("STAND_IN_LOG", log);
  }

  ~Gpu() {
    require(has_failed || memory.empty(), "all memory is freed");
    require(has_failed || contexts == 0 || mode != CU_COMPUTEMODE_EXCLUSIVE_PROCESS,
            "an exclusive GPU is released");
    std::ofstream file(log);
    for (const auto& [function, count] : calls) file << function << ' ' << count << '\n';
  }

  bool fails(const std::string& function) {
    const bool is_due = ++calls[function] == failing_call && function == failing_function;
    has_failed = has_failed || is_due;
    return is_due || (has_failed && how_often == "always");
  }

  // After a stray access every call fails, as on a GPU.
  void run_launches() {
    std::signal(SIGSEGV, [](int) { siglongjmp(before_launches, 1); });
    if (sigsetjmp(before_launches, 1) == 0) {
      for (const auto& launch : launches) launch();
    } else {
      has_failed = true;
      how_often = "always";
    }
    std::signal(SIGSEGV, SIG_DFL);
    launches.clear();
  }

  void* find_bytes(CUdeviceptr address, size_t bytes) {
    auto block = memory.upper_bound(address);
    require(block != memory.begin(), "a copy lies within an allocation");
    --block;
    require(address + bytes <= block->first + block->second->size,
            "a copy lies within an allocation");
    return block->second->data() + (address - block->first);
  }

  size_t free_bytes() const {
    size_t bytes = free_megabytes * 1'000'000;
    for (const auto& [address, block] : memory) bytes -= block->size;
    return bytes;
  }

  int architecture = 90;
  int driver = CUDA_VERSION;
  int mode = CU_COMPUTEMODE_DEFAULT;
  size_t free_megabytes = 500;
  std::string failing_function;
  size_t failing_call = 0;
  std::string how_often;
  std::string skipped_entry;
  int spoiling_byte = 0;
  size_t least_spoiled = SIZE_MAX;
  std::string log;

  std::map<std::string, size_t> calls;
  bool has_failed = false;
  int contexts = 0;
  int exclusive_lock = -1;
  std::map<CUdeviceptr, std::unique_ptr<Allocation>> memory;
  std::vector<std::function<void()>> launches;
} gpu;

thread_local bool has_context = false;

}  // namespace
}  // namespace stand_in

using stand_in::gpu;
using stand_in::require;

#define BEGIN_CALL \
  if (gpu.fails(__func__)) return CUDA_ERROR_UNKNOWN
#define BEGIN_CALL_IN_CONTEXT                                                    \
  require(stand_in::has_context&& gpu.contexts > 0, "the thread has a context"); \
  BEGIN_CALL

// A call that only gives a value.
#define GIVE(place, value) \
  BEGIN_CALL;              \
  *(place) = (value);      \
  return CUDA_SUCCESS

#pragma GCC visibility push(default)
extern "C" {

CUresult cuInit(unsigned flags) {
  BEGIN_CALL;
  return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  GIVE(text, status == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "the stand-in has failed");
}

CUresult cuDriverGetVersion(int* version) { GIVE(version, gpu.driver); }
CUresult cuDeviceGetCount(int* count) { GIVE(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { GIVE(device, ordinal); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { GIVE(bytes, 80'000'000'000); }

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  BEGIN_CALL;
  std::strncpy(name, "Stand-in", static_cast<size_t>(size));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute what, CUdevice) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.architecture / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.architecture % 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, gpu.mode}};
  GIVE(value, values.at(what));
}

// An exclusive GPU belongs to the process that has locked the file `gpu` in the current folder.
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  BEGIN_CALL;
  require(gpu.mode != CU_COMPUTEMODE_PROHIBITED, "a prohibited GPU is left alone");
  if (gpu.mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS && gpu.contexts == 0) {
    if (gpu.exclusive_lock < 0)
      gpu.exclusive_lock = open("gpu", O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    if (flock(gpu.exclusive_lock, LOCK_EX | LOCK_NB) != 0) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  }
  if (gpu.contexts++ == 0) ++gpu.calls["new_contexts"];
  *context = reinterpret_cast<CUcontext>(&gpu);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  require(gpu.contexts > 0, "only a retained context is released");
  BEGIN_CALL;
  if (--gpu.contexts > 0) return CUDA_SUCCESS;
  gpu.launches.clear();
  flock(gpu.exclusive_lock, LOCK_UN);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) { GIVE(&stand_in::has_context, context != nullptr); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  BEGIN_CALL_IN_CONTEXT;
  require(std::memcmp(image, "\x50\xED\x55\xBA", 4) == 0, "the image is a fat binary");
  *module = reinterpret_cast<CUmodule>(&gpu);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  BEGIN_CALL_IN_CONTEXT;
  *function =
      reinterpret_cast<CUfunction>(const_cast<stand_in::Entry*>(stand_in::find_entry(name)));
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  BEGIN_CALL_IN_CONTEXT;
  *stream = reinterpret_cast<CUstream>(&gpu);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  BEGIN_CALL_IN_CONTEXT;
  *event = reinterpret_cast<CUevent>(new std::clock_t(0));
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  BEGIN_CALL_IN_CONTEXT;
  delete reinterpret_cast<std::clock_t*>(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream) {
  BEGIN_CALL_IN_CONTEXT;
  auto* time = reinterpret_cast<std::clock_t*>(event);
  *time = 0;
  gpu.launches.emplace_back([time] { *time = std::clock(); });
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  BEGIN_CALL_IN_CONTEXT;
  const std::clock_t from = *reinterpret_cast<std::clock_t*>(start);
  const std::clock_t to = *reinterpret_cast<std::clock_t*>(end);
  require(0 < from && from <= to, "both events have happened, in order");
  *milliseconds = 1e3F * static_cast<float>(to - from) / CLOCKS_PER_SEC;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule) {
  BEGIN_CALL_IN_CONTEXT;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream) {
  BEGIN_CALL_IN_CONTEXT;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  BEGIN_CALL_IN_CONTEXT;
  *free = gpu.free_bytes();
  *total = 80'000'000'000;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  BEGIN_CALL_IN_CONTEXT;
  require(bytes > 0, "an allocation is not empty");
  if (bytes > gpu.free_bytes()) return CUDA_ERROR_OUT_OF_MEMORY;
  auto block = std::make_unique<stand_in::Allocation>(bytes);
  *address = reinterpret_cast<CUdeviceptr>(block->data());
  gpu.memory[*address] = std::move(block);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN_CALL_IN_CONTEXT;
  require(gpu.launches.empty(), "no launch is queued when memory is freed");
  require(gpu.memory.erase(address) == 1, "memory is freed once");
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  gpu.run_launches();
  BEGIN_CALL_IN_CONTEXT;
  std::memcpy(gpu.find_bytes(to, bytes), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) {
  gpu.run_launches();
  BEGIN_CALL_IN_CONTEXT;
  std::memcpy(to, gpu.find_bytes(from, bytes), bytes);
  if (bytes >= gpu.least_spoiled) std::memset(to, gpu.spoiling_byte, bytes);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned, CUstream,
                        void** arguments, void**) {
  BEGIN_CALL_IN_CONTEXT;
  require(groups > 0 && threads == 64 && grid_y * grid_z * block_y * block_z == 1,
          "a launch has the shape that the kernels are built for");
  const auto* entry = reinterpret_cast<const stand_in::Entry*>(function);
  if (entry == stand_in::find_entry("trace_solid"))
    gpu.calls.try_emplace("first_wave", groups * threads);
  if (entry != stand_in::find_entry(gpu.skipped_entry))
    gpu.launches.emplace_back([groups, run = (*entry)(arguments)] { run(groups); });
  return CUDA_SUCCESS;
}

// A wait that reports a failure has still ended the work.
CUresult cuStreamSynchronize(CUstream) {
  gpu.run_launches();
  BEGIN_CALL_IN_CONTEXT;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  gpu.run_launches();
  BEGIN_CALL_IN_CONTEXT;
  return CUDA_SUCCESS;
}

}  // extern "C"
#pragma GCC visibility pop
