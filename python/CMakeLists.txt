# The Blender add-on, as the zip that Blender installs.
file(GLOB add_on RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS vbake_blender/*.py)
set(add_on_zip ${PROJECT_BINARY_DIR}/vbake-blender.zip)
add_custom_command(OUTPUT ${add_on_zip}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${add_on_zip} --format=zip ${add_on}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS ${add_on} VERBATIM)
add_custom_target(vbake_blender ALL DEPENDS ${add_on_zip})

if(NOT VBAKE_PYTHON)
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)

# The package is put together in python/vbake of the build folder, where it can be imported.
set(package ${CMAKE_CURRENT_BINARY_DIR}/vbake)
pybind11_add_module(vbake_core NO_EXTRAS core.cpp)
set_target_properties(vbake_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(vbake_core PRIVATE vbake_commands)
target_link_options(vbake_core PRIVATE LINKER:--exclude-libs,ALL)
# It only passes calls on, and builds in half the time.
target_compile_options(vbake_core PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS vbake/*.py vbake/*.pyi vbake/py.typed)
add_custom_command(OUTPUT ${package}/__init__.pyi
  COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${package}
  COMMAND Python::Interpreter -B -m vbake._write_stubs ${package}/__init__.pyi
  DEPENDS vbake_core ${sources} VERBATIM)
add_custom_target(vbake_python ALL DEPENDS ${package}/__init__.pyi)

# For setup.py alone.
install(TARGETS vbake_core DESTINATION vbake COMPONENT python_package EXCLUDE_FROM_ALL)
install(FILES ${sources} ${package}/__init__.pyi DESTINATION vbake COMPONENT python_package EXCLUDE_FROM_ALL)
install(TARGETS vbake DESTINATION . COMPONENT python_command EXCLUDE_FROM_ALL)
