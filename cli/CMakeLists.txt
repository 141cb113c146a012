add_executable(vbake
  bake.cpp
  config_file.cpp
  demo.cpp
  flags.cpp
  info.cpp
  interrupt.cpp
  main.cpp
  progress.cpp)
target_link_libraries(vbake
  PRIVATE vbake_cluster CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
