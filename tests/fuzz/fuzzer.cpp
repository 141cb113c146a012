// For libFuzzer; see scripts/fuzz. VBAKE_PARSER names the parser, and its seed goes to VBAKE_SEED.
#include <cstdlib>

#include "tests/fuzz/parsers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const vbake::TemporaryFolder scratch;
  static const std::string parser = std::getenv("VBAKE_PARSER");
  if (const char* seed = std::getenv("VBAKE_SEED"))
    vbake::write_file(seed, vbake::test::make_seed(parser, scratch.path()));
  vbake::test::parse_as(parser, {bytes, size}, scratch.path());
  return 0;
}
