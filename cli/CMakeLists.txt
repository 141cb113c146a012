file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(vbake ${sources})
target_link_libraries(vbake
  PRIVATE vbake_cluster CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
