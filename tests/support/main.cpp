#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <iostream>

#include "bake/passes/devices.h"
#include "tests/support/test_device.h"

int main(int argc, char** argv) {
  try {
    vbake::open_devices({vbake::test::test_device()}, vbake::kernel::best_isa());
    return Catch::Session().run(argc, argv);
  } catch (const std::exception& problem) {
    std::cerr << "no such test device: " << problem.what() << '\n';
    return 1;
  }
}
