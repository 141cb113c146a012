#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace vbake {

// An error that the user can fix in a file or a flag. Any other exception is the machine's fault.
class BadInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  throw BadInput(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace vbake
