file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vbake_kernels STATIC ${sources})
target_link_libraries(vbake_kernels PRIVATE embree fmt::fmt)
target_compile_definitions(vbake_kernels PRIVATE VBAKE_EMBREE_MAJOR=${embree_VERSION_MAJOR})
# Fused where the instruction set has it: ISO mode would otherwise forbid that on some compilers.
target_compile_options(vbake_kernels PRIVATE -ffp-contract=fast -fno-trapping-math)
