cmake_minimum_required(VERSION 3.22)
project(vbake_examples CXX)

find_package(vbake REQUIRED)

add_executable(bake_example bake.cpp)
target_link_libraries(bake_example PRIVATE vbake::vbake)

add_executable(cull_example cull.cpp)
target_link_libraries(cull_example PRIVATE vbake::vbake)

add_executable(pipeline_example pipeline.cpp)
target_link_libraries(pipeline_example PRIVATE vbake::vbake)
