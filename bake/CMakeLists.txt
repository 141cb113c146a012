file(GLOB_RECURSE method_sources CONFIGURE_DEPENDS
  *.cpp *.h ../kernels/*.cpp ../kernels/*.h ../kernels/*.cl ../io/*.cpp ../io/*.h ../cluster/*.cpp
  ../cluster/*.h ../commands/*.cpp ../commands/*.h)
add_custom_command(OUTPUT version.cpp
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION}
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR} $<CONFIG>"
          "-DSOURCES=${method_sources}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/version.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/write_version.cmake
  DEPENDS ${method_sources} version.cpp.in write_version.cmake
  COMMENT "Hashing the method"
  VERBATIM)

file(GLOB page CONFIGURE_DEPENDS report/*.html report/*.mjs)
add_custom_command(OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/report "-DFILES=${page}"
          -DNAMESPACE=vbake -DFUNCTION=report_file -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.cpp
          -P ${PROJECT_SOURCE_DIR}/kernels/embed.cmake
  DEPENDS ${page} ../kernels/embed.cmake VERBATIM)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/version.cpp ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The tables hold many small functions that are seldom run, and build in half the time at -O1.
file(GLOB settings_sources CONFIGURE_DEPENDS settings/*.cpp)
add_library(vbake_settings STATIC ${settings_sources})
target_link_libraries(vbake_settings PUBLIC vbake_io PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(vbake_settings PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${settings_sources})
add_library(vbake_bake STATIC ${sources} ${generated})
target_link_libraries(vbake_bake
  PUBLIC vbake_settings vbake_kernels OpenMP::OpenMP_CXX
  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)
