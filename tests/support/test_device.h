#pragma once

#include <cstdlib>
#include <string>

namespace vbake::test {

// The device that tests bake on: $VBAKE_TEST_DEVICE, or else the CPU.
inline std::string test_device() {
  const char* name = std::getenv("VBAKE_TEST_DEVICE");
  return name != nullptr ? name : "cpu";
}

// Starts a line of sh whose program has no other OpenCL driver, with either of the usual loaders.
inline const std::string kWithOnlyPocl =
    "mkdir -p pocl; cp /etc/OpenCL/vendors/pocl.icd pocl; OCL_ICD_FILENAMES= "
    "OCL_ICD_VENDORS=pocl/ ";

}  // namespace vbake::test
