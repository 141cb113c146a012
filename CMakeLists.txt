cmake_minimum_required(VERSION 3.22)
project(vbake VERSION 0.1.0 LANGUAGES C CXX) # C is for finding HDF5

option(VBAKE_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -fno-math-errno)
include_directories(${PROJECT_SOURCE_DIR})

find_package(CLI11 REQUIRED)
find_package(draco REQUIRED)
find_package(embree REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Each layer links only those below it: cli, cluster, bake, then kernels and io.
add_subdirectory(io)
add_subdirectory(kernels)
add_subdirectory(bake)
add_subdirectory(cluster)
#LAYERS
