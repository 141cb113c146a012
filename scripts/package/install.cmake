# What `cmake --install` and CPack ship. The program holds all of its code itself, so that a farm
# node needs that one file; the shared library exports only what its three headers declare.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(vbake_shared SHARED $<TARGET_OBJECTS:vbake_commands> $<TARGET_OBJECTS:vbake_kernels>)
set_target_properties(vbake_shared PROPERTIES OUTPUT_NAME vbake EXPORT_NAME vbake
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(vbake_shared PRIVATE vbake_commands)
target_link_options(vbake_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_compile_features(vbake_shared PUBLIC cxx_std_20)

install(TARGETS vbake)
install(TARGETS vbake_shared EXPORT vbake INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES commands/library/bake.h commands/library/commands.h kernels/raster/occlusion.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/vbake)
install(EXPORT vbake NAMESPACE vbake:: FILE vbakeConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vbake)
write_basic_package_version_file(vbakeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/vbakeConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vbake)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash RENAME vbake
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/vbake-blender.zip DESTINATION ${CMAKE_INSTALL_DATADIR}/vbake)
install(FILES README.md TYPE DOC)
install(DIRECTORY data docs TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The vbake project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Bakes occlusion and multi-bounce light into vertices")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, slurm-client")
set(CPACK_STRIP_FILES ON)
include(CPack)
