#pragma once

#include <cstdlib>
#include <string>

namespace vbake::test {

// The device that tests bake on: $VBAKE_TEST_DEVICE, or else the CPU.
inline std::string test_device() {
  const char* name = std::getenv("VBAKE_TEST_DEVICE");
  return name != nullptr ? name : "cpu";
}

}  // namespace vbake::test
