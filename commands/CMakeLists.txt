file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vbake_commands STATIC ${sources})
target_link_libraries(vbake_commands PUBLIC vbake_cluster nlohmann_json::nlohmann_json
  PRIVATE tomlplusplus::tomlplusplus)
# Nothing here is in a hot loop, and it builds in half the time.
target_compile_options(vbake_commands PRIVATE $<$<CONFIG:Release>:-O1>)
