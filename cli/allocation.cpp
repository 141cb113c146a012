// The command's operator new. A bake fills a few arrays of many megabytes, and faulting those in
// one small page at a time is slow, so they ask for huge pages. The library leaves this to its
// host.
#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

// AddressSanitizer has an operator new of its own.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define VBAKE_SANITIZED
#endif
#endif

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(VBAKE_SANITIZED)
namespace {

constexpr size_t kSmallPage = 4096;
constexpr size_t kLargeArray = size_t{2} << 20;

void* advise(void* memory, size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  if (size >= kLargeArray) {
    const size_t to_page = -reinterpret_cast<uintptr_t>(memory) % kSmallPage;
    madvise(static_cast<char*>(memory) + to_page, size - to_page, MADV_HUGEPAGE);
  }
  return memory;
}

}  // namespace

void* operator new(size_t size) { return advise(std::malloc(size), size); }

void* operator new(size_t size, std::align_val_t alignment) {
  return advise(memalign(static_cast<size_t>(alignment), size), size);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
#endif
