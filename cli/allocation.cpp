// The command's operator new. A bake fills many arrays of megabytes, and faulting their pages in
// can take longer than filling them. So they ask for huge pages, and all threads touch those at
// once. The library leaves this to its host.
#include <malloc.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <new>
#include <span>

#include "bake/parallel.h"
#include "io/sanitizers.h"

// AddressSanitizer has an operator new of its own.
#if defined(__GLIBC__) && !defined(VBAKE_SANITIZED)
namespace {

constexpr size_t kSmallPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;

void fault_in(std::span<volatile char> bytes) {
  const size_t past_page = reinterpret_cast<uintptr_t>(bytes.data()) % kHugePage;
  vbake::parallel_for((past_page + bytes.size() - 1) / kHugePage + 1, [&](size_t page) {
    const size_t end = std::min((page + 1) * kHugePage - past_page, bytes.size());
    for (size_t i = std::max(page * kHugePage, past_page) - past_page; i < end; i += kSmallPage)
      bytes[i] = 0;
  });
}

void* prepare(void* memory, size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  if (size < kHugePage) return memory;
  const size_t to_page = -reinterpret_cast<uintptr_t>(memory) % kSmallPage;
  madvise(static_cast<char*>(memory) + to_page, size - to_page, MADV_HUGEPAGE);
  // Only the main thread knows --threads.
  if (gettid() == getpid() && omp_in_parallel() == 0 && vbake::thread_count() > 1)
    fault_in({static_cast<char*>(memory), size});
  return memory;
}

}  // namespace

void* operator new(size_t size) { return prepare(std::malloc(size), size); }

void* operator new(size_t size, std::align_val_t alignment) {
  return prepare(memalign(static_cast<size_t>(alignment), size), size);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
#endif
