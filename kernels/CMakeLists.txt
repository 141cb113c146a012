set(VBAKE_CUDA_ARCHITECTURES 75 80 90 CACHE STRING "Oldest first; newer GPUs compile the last one's PTX")
find_package(CUDAToolkit QUIET)

file(GLOB sources CONFIGURE_DEPENDS *.cpp bvh/*.cpp cpu/*.cpp gpu/*.cpp opencl/*.cpp raster/*.cpp)
file(GLOB embedded CONFIGURE_DEPENDS transport/*.h bvh/wide_records.h bvh/wide_tr*.h gpu/records.h gpu/*.cl)
add_library(vbake_kernels STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_link_libraries(vbake_kernels PRIVATE embree fmt::fmt glm::glm hwy::hwy OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(vbake_kernels PRIVATE VBAKE_EMBREE_MAJOR=${embree_VERSION_MAJOR})
# Nothing is fused unless it says so, here or by nvcc: see transport/portable.h.
target_compile_options(vbake_kernels PRIVATE -ffp-contract=off -fno-trapping-math)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Highway includes two files once for each instruction set. The fault that makes it shun its
# portable vectors on GCC 12 is in an operation that is not used here.
set(highway_settings HWY_BROKEN_EMU128=0 HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C)
set_source_files_properties(raster/canvas.cpp bvh/interleaved.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "${highway_settings}")
set_property(SOURCE raster/canvas.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=~(HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128)")
set_property(SOURCE bvh/interleaved.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_EMU128)")
# Unoptimised, each operation on a vector is a call, and a debug build's bakes take minutes.
target_compile_options(vbake_kernels PRIVATE $<$<CONFIG:Debug>:-O1>)

if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  list(GET VBAKE_CUDA_ARCHITECTURES -1 newest)
  set(targets -gencode arch=compute_${newest},code=compute_${newest})
  foreach(architecture ${VBAKE_CUDA_ARCHITECTURES})
    list(APPEND targets -gencode arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  add_custom_command(OUTPUT entries.fatbin
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -std=c++17 -fmad=false -fatbin ${targets} -Xptxas -warn-spills
            -I${PROJECT_SOURCE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/gpu/entries.cl -o entries.fatbin
    DEPENDS ${embedded}
    VERBATIM)
  list(APPEND embedded ${CMAKE_CURRENT_BINARY_DIR}/entries.fatbin)
  target_sources(vbake_kernels PRIVATE cuda/cuda_driver.cpp)
  target_include_directories(vbake_kernels SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(JOIN VBAKE_CUDA_ARCHITECTURES , architectures)
  target_compile_definitions(vbake_kernels PRIVATE VBAKE_CUDA_ARCHITECTURES=${architectures})
else()
  target_sources(vbake_kernels PRIVATE cuda/no_cuda.cpp)
endif()

add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${embedded}"
          -DNAMESPACE=vbake::kernel -DFUNCTION=embedded_file
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${embedded} embed.cmake
  VERBATIM)
