add_library(vbake_io STATIC
  demo/body.cpp
  demo/cabin.cpp
  demo/car.cpp
  demo/shapes.cpp
  demo/tessellate.cpp
  demo/wheels.cpp
  files.cpp
  gltf/accessors.cpp
  gltf/add_attributes.cpp
  gltf/compression.cpp
  gltf/document.cpp
  gltf/embed.cpp
  gltf/encode.cpp
  gltf/load.cpp
  gltf/materials.cpp
  gltf/nodes.cpp
  gltf/primitive.cpp
  gltf/skin.cpp
  hash.cpp
  hdf5_file.cpp
  hdf5_table.cpp
  png.cpp
  scene.cpp)
target_link_libraries(vbake_io
  PUBLIC fmt::fmt glm::glm
  PRIVATE draco::draco HDF5::HDF5 meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
          PkgConfig::glib PkgConfig::stb PkgConfig::xxhash)
