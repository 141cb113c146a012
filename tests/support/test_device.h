#pragma once

#include <cstdlib>
#include <string>

namespace vbake::test {

// What Baked bakes on.
inline std::string test_device() {
  const char* name = std::getenv("VBAKE_TEST_DEVICE");
  return name != nullptr ? name : "cpu";
}

}  // namespace vbake::test
