file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vbake_cluster STATIC ${sources})
target_link_libraries(vbake_cluster PUBLIC vbake_bake PRIVATE nlohmann_json::nlohmann_json)
