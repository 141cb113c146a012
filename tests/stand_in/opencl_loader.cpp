// Preloaded, it acts as Khronos's OpenCL loader does with two drivers in OCL_ICD_FILENAMES: it cuts
// that list in place. It offers the real platforms only if the list was whole.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

// NOLINTNEXTLINE(readability-identifier-naming): this is OpenCL's name
extern "C" int clGetPlatformIDs(unsigned room, void* platforms, unsigned* count) {
  static const bool was_whole = [] {
    char* colon = std::strchr(std::getenv("OCL_ICD_FILENAMES"), ':');
    if (colon != nullptr) *colon = '\0';
    return colon != nullptr;
  }();
  const auto real = reinterpret_cast<decltype(&clGetPlatformIDs)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetPlatformIDs"));
  return was_whole ? real(room, platforms, count) : -1;
}
