file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vbake_cluster STATIC ${sources})
target_link_libraries(vbake_cluster PUBLIC vbake_bake PRIVATE nlohmann_json::nlohmann_json)
# Nothing here is in a hot loop, and it builds in half the time.
target_compile_options(vbake_cluster PRIVATE $<$<CONFIG:Release>:-O1>)
