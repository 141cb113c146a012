// The libFuzzer entry point; see scripts/fuzz. VBAKE_PARSER names the parser. If VBAKE_SEED is set,
// the parser's seed input is written to that path.
#include <cstdlib>

#include "io/temporary.h"
#include "tests/fuzz/parsers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const vbake::TemporaryFolder scratch;
  static const std::string parser = std::getenv("VBAKE_PARSER");
  if (const char* seed = std::getenv("VBAKE_SEED"))
    vbake::write_file(seed, vbake::test::make_seed(parser, scratch.path()));
  vbake::test::parse_as(parser, {bytes, size}, scratch.path());
  return 0;
}
