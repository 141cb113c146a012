file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|allocation).cpp$")
add_library(vbake_cli STATIC ${sources})
target_link_libraries(vbake_cli
  PUBLIC vbake_commands nlohmann_json::nlohmann_json
  PRIVATE tomlplusplus::tomlplusplus)
add_executable(vbake main.cpp allocation.cpp)
set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(vbake PRIVATE vbake_cli CLI11::CLI11)
# These only move text, and build in half the time.
target_compile_options(vbake_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(vbake PRIVATE $<$<CONFIG:Release>:-O1>)
