// A driver's library is loaded at run time, so that one binary also starts where there is none.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#define VB_QUOTE(name) #name

// Declares a member with a library function's name and type, and loads the function into it. A
// header may rename the function by a macro, so the name is expanded before it is quoted.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name that is being declared
#define VB_LOADED(name) decltype(&::name) name = load_function<decltype(&::name)>(VB_QUOTE(name))

namespace vbake::kernel {

struct SharedLibrary {
  explicit SharedLibrary(const char* file) {
    if (dlopen(file, RTLD_NOW | RTLD_GLOBAL) == nullptr) throw std::runtime_error(dlerror());
  }

  // Searches every loaded library, so that a checker such as Oclgrind can stand in for the driver.
  template <class Function>
  static Function load_function(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    if (address == nullptr) throw std::runtime_error(std::string("its library has no ") + name);
    return reinterpret_cast<Function>(address);
  }
};

}  // namespace vbake::kernel
