find_package(Catch2 REQUIRED)
include(Catch)

set(manual ${PROJECT_SOURCE_DIR}/docs/engines.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} manual_text)
foreach(language glsl hlsl)
  string(REGEX MATCH "```${language}([^`]*)```" shader "${manual_text}")
  file(CONFIGURE OUTPUT manual.${language} CONTENT "${CMAKE_MATCH_1}")
endforeach()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/fuzzer.cpp$|/node_modules/|/stand_in/")
add_executable(vbake_tests ${test_sources})
set_source_files_properties(support/main.cpp support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(vbake_tests
  PRIVATE vbake_commands Catch2::Catch2 draco::draco meshoptimizer::meshoptimizer
          nlohmann_json::nlohmann_json PkgConfig::glib PkgConfig::stb PkgConfig::webp
          ${TINYEXR_LIBRARY})
target_compile_definitions(vbake_tests PRIVATE
  VBAKE_BINARY="$<TARGET_FILE:vbake>" VBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  VBAKE_SHADER_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(vbake_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The time is spent in the libraries, so optimising the tests would only slow the build.
target_compile_options(vbake_tests PRIVATE -O0)
add_library(stand_in_nfs MODULE stand_in/nfs.cpp)
target_link_libraries(stand_in_nfs PRIVATE ${CMAKE_DL_LIBS})
# It replaces functions of the C library, which neither a sanitizer nor a fortified header may wrap.
target_compile_options(stand_in_nfs PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_compile_definitions(vbake_tests PRIVATE VBAKE_STAND_IN_NFS="$<TARGET_FILE:stand_in_nfs>")
add_library(stand_in_loader MODULE stand_in/opencl_loader.cpp)
target_link_libraries(stand_in_loader PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(vbake_tests PRIVATE VBAKE_STAND_IN_LOADER="$<TARGET_FILE:stand_in_loader>")
add_dependencies(vbake_tests vbake stand_in_nfs stand_in_loader)
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  add_subdirectory(stand_in)
  add_dependencies(vbake_tests stand_in_cuda)
  math(EXPR cuda_version "1000 * ${CUDAToolkit_VERSION_MAJOR} + 10 * ${CUDAToolkit_VERSION_MINOR}")
  target_compile_definitions(vbake_tests PRIVATE
    VBAKE_STAND_IN_DIR="$<TARGET_FILE_DIR:stand_in_cuda>" VBAKE_CUDA_VERSION=${cuda_version})
  foreach(area agreement traversal)
    add_test(NAME "${area} on the stand-in" COMMAND vbake_tests "-#" "[#${area}_test],[${area}]")
    set_tests_properties("${area} on the stand-in" PROPERTIES ENVIRONMENT
      "OMP_WAIT_POLICY=passive;VBAKE_TEST_DEVICE=cuda;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:stand_in_cuda>")
  endforeach()
endif()
if(VBAKE_FUZZER)
  add_executable(vbake_fuzzer fuzz/fuzzer.cpp fuzz/parsers.cpp)
  target_link_libraries(vbake_fuzzer PRIVATE vbake_commands)
  target_link_options(vbake_fuzzer PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(vbake_fuzzer PRIVATE VBAKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

# Tests run side by side, where a spinning thread would starve the others.
catch_discover_tests(vbake_tests PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive TIMEOUT 600
                                            SKIP_REGULAR_EXPRESSION NOT_RUN)

# The closed forms that give a number of samples run on the area fit, and again on the default one.
foreach(area bounce direct_light lights materials rules)
  add_test(NAME "${area} on the surface fit" COMMAND vbake_tests "-#" "[#${area}_test]")
  set_tests_properties("${area} on the surface fit" PROPERTIES TIMEOUT 900
    ENVIRONMENT "OMP_WAIT_POLICY=passive;VBAKE_TEST_FIT=surface")
endforeach()

# On each other kind of device, the closed forms run again, and a bake is compared with the CPU's.
# CUDA is skipped where there is none.
foreach(device opencl cuda)
  foreach(area agreement bounce direct_light invariance lights materials rules sides surface_fit traversal)
    add_test(NAME "${area} on ${device}" COMMAND vbake_tests "-#" "[#${area}_test],[${area}]")
    set_tests_properties("${area} on ${device}" PROPERTIES TIMEOUT 900
      ENVIRONMENT "OMP_WAIT_POLICY=passive;VBAKE_TEST_DEVICE=${device}")
    if(device STREQUAL cuda)
      set_tests_properties("${area} on ${device}" PROPERTIES SKIP_REGULAR_EXPRESSION "no such test device")
    endif()
  endforeach()
endforeach()

# The tests that are written in Python find the build as a user's shell finds an installation.
set(as_installed "OMP_WAIT_POLICY=passive;PYTHONDONTWRITEBYTECODE=1;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
set(on_the_path "PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
if(VBAKE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  foreach(area python manual)
    add_test(NAME "pytest in ${area}"
      COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${area})
    set_tests_properties("pytest in ${area}" PROPERTIES TIMEOUT 600
      ENVIRONMENT "${as_installed}" ENVIRONMENT_MODIFICATION ${on_the_path})
  endforeach()
endif()

set(add_on ${PROJECT_BINARY_DIR}/vbake-blender.zip)
set(blender_tests ${CMAKE_CURRENT_SOURCE_DIR}/blender)
add_test(NAME "the add-on in the background"
  COMMAND blender -b --factory-startup --python-exit-code 1 -P ${blender_tests}/run.py -- ${add_on})
add_test(NAME "the add-on in a window"
  COMMAND xvfb-run -a blender --factory-startup -P ${blender_tests}/in_a_window.py -- ${add_on})
set_tests_properties("the add-on in a window" PROPERTIES
  PASS_REGULAR_EXPRESSION "The panel works" FAIL_REGULAR_EXPRESSION Traceback)
foreach(place "the background" "a window")
  set(own "${CMAKE_CURRENT_BINARY_DIR}/blender in ${place}")
  file(MAKE_DIRECTORY "${own}/scripts" "${own}/config")
  set_tests_properties("the add-on in ${place}" PROPERTIES TIMEOUT 300 ENVIRONMENT_MODIFICATION ${on_the_path}
    ENVIRONMENT "${as_installed};BLENDER_USER_SCRIPTS=${own}/scripts;BLENDER_USER_CONFIG=${own}/config")
endforeach()
