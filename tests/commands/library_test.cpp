// What only a C++ caller of <vbake/commands.h> can meet. The tests of the Python package go through
// the rest of it.
#include <sstream>

#include "commands/flags/config_keys.h"
#include "commands/library/commands.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

library::Baked bake_a_tile(const library::Request& request) {
  const std::vector<double> positions{0, 0, 0, 0, 0, 1, 1, 0, 0};
  const std::vector<uint32_t> indices{0, 1, 2};
  const library::NamedMesh tile{"tile", positions, indices};
  return library::bake_meshes({&tile, 1}, request);
}

TEST_CASE("the library takes repeated flags as the command line does") {
  const library::Result result =
      bake_a_tile(
          {{{"outputs", "ao"}, {"sky", "missing.hdr"}, {"outputs", "illumination"}, {"sky", "3"}}})
          .result;
  CHECK(result.outputs().size() == 2);
  CHECK(result.output("illumination").shape == std::vector<size_t>{3, 3});
  CHECK(result.output("illumination").values[0] == near(3, 0.01));
  CHECK_THROWS_WITH(result.output("noise"), "the result has no noise, only ao, illumination");
}

TEST_CASE("the library refuses flags that the command line could not be given") {
  const auto refusal = [](const library::Flags& flags) -> std::string {
    try {
      bake_a_tile({flags});
    } catch (const std::invalid_argument& problem) {
      return problem.what();
    }
    return {};
  };
  CHECK(refusal({{"sample", "4"}}) == "there is no flag 'sample'");
  CHECK(refusal({{"rule", "x"}}) == "there is no flag 'rule'");
  CHECK(refusal({{"ground", "yes"}}) == "--ground: it must be true or false");
  CHECK(refusal({{"work", "a"}, {"work", "b"}}) == "--work takes one path, and is given several");
}

TEST_CASE("a library's bake that is cancelled as it writes replaces nothing") {
  const Sandbox sandbox;
  int calls = 0;
  const auto stop_once_both_are_written = [&](Text pass, double) {
    return pass != "write" || ++calls < 3;
  };
  CHECK_THROWS_AS(
      bake_a_tile({.flags = {{"output", sandbox / "a.h5"}, {"output", sandbox / "b.glb"}},
                   .progress = stop_once_both_are_written}),
      library::Cancelled);
  CHECK(sandbox.files().empty());
}

TEST_CASE("the keys that a shared config file may have are its commands' flags") {
  std::istringstream listed(
      Sandbox()
          .must(
              R"(for c in bake plan check cull export; do vbake $c --help; done | sed -nE 's/^  (-.,)?--([a-z-]+).*/\2/p')")
          .out);
  std::set<std::string> flags{"input", "pose", "result", "rule"};
  for (std::string flag; listed >> flag;) flags.insert(flag);
  flags.erase("help");
  flags.erase("config");
  CHECK(keys_of_other_commands({}) == flags);
}

}  // namespace
}  // namespace vbake::test
