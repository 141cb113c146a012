#include "io/library_versions.h"

#include <assimp/version.h>
#include <draco/core/draco_version.h>
#include <fmt/format.h>
#include <hdf5.h>
#include <meshoptimizer.h>
#include <webp/decode.h>
#include <xxhash.h>

#include <array>

namespace vbake {

std::vector<std::pair<std::string, std::string>> file_library_versions() {
  const auto dotted = [](auto major, auto minor, auto patch) {
    return fmt::format("{}.{}.{}", major, minor, patch);
  };
  std::array<unsigned, 3> hdf5{};
  H5get_libversion(&hdf5[0], &hdf5[1], &hdf5[2]);
  const int webp = WebPGetDecoderVersion();
  const unsigned xxhash = XXH_versionNumber();
  return {{"HDF5", dotted(hdf5[0], hdf5[1], hdf5[2])},
          {"Assimp", dotted(aiGetVersionMajor(), aiGetVersionMinor(), aiGetVersionPatch())},
          {"Draco", draco::kDracoVersion},
          {"meshoptimizer",
           fmt::format("{}.{}", MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10)},
          {"libwebp", dotted(webp >> 16, webp >> 8 & 255, webp & 255)},
          {"xxHash", dotted(xxhash / 10000, xxhash / 100 % 100, xxhash % 100)}};
}

}  // namespace vbake
