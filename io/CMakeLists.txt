file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vbake_io STATIC ${sources})
target_link_libraries(vbake_io
  PUBLIC fmt::fmt glm::glm
  PRIVATE assimp::assimp draco::draco HDF5::HDF5 meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
          OpenMP::OpenMP_CXX PkgConfig::glib PkgConfig::glu PkgConfig::stb PkgConfig::webp
          PkgConfig::xxhash ZLIB::ZLIB ${TINYEXR_LIBRARY})
