// The GPU's entry points in their CUDA dialect, compiled as C++ and run one thread after another.
#include "tests/stand_in/kernels.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __CUDACC__
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define __clz(x) __builtin_clz(static_cast<unsigned>(x))
#define __popc __builtin_popcount
#define fmaxf larger  // the C library's are calls
#define fminf smaller
// NOLINTEND(bugprone-reserved-identifier)

namespace {

struct {
  unsigned x = 0;
} blockIdx, threadIdx;

unsigned atomicAdd(unsigned* sum, unsigned more) { return std::exchange(*sum, *sum + more); }

}  // namespace

#include "kernels/gpu/entries.cl"

namespace stand_in {
namespace {

template <class T>
T copy_argument(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);  // NOLINT(bugprone-sizeof-expression): may be a pointer
  return value;
}

// The threads run from last to first, since nothing may depend on their order.
template <class... Parameters>
Entry make_entry(void (*entry)(Parameters...)) {
  return [entry](void** arguments) {
    return
        [entry, values = std::tuple{copy_argument<Parameters>(*arguments++)...}](unsigned groups) {
          for (blockIdx.x = groups; blockIdx.x-- > 0;) {
            for (threadIdx.x = VB_GROUP_SIZE; threadIdx.x-- > 0;) std::apply(entry, values);
          }
        };
  };
}

}  // namespace

const Entry* find_entry(const std::string& name) {
#define ADD_ENTRY(entry) {#entry, make_entry(entry)},
  static const std::map<std::string, Entry> entries{
#include "entry_names.inc"
  };
  return entries.contains(name) ? &entries.at(name) : nullptr;
}

}  // namespace stand_in
