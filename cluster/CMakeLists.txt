add_library(vbake_cluster STATIC
  bake_file.cpp
  bake_scene.cpp
  inline_executor.cpp
  task_graph.cpp)
target_link_libraries(vbake_cluster PUBLIC vbake_bake PRIVATE nlohmann_json::nlohmann_json)
