#include <csignal>

#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

TEST_CASE("an inconsistent asset exits 2 with the file and the cause") {
  const auto [pointer, value, cause] = GENERATE(table<const char*, const char*, const char*>(
      {{"/accessors/1/count", "3", "index 3 is out of range"},
       {"/accessors/1/count", "400", "out of range"},
       {"/accessors/1/count", "1e15", "limit"},
       {"/accessors/1/byteOffset", "-4", "whole number"},
       {"/accessors/1/type", R"("VEC2")", "VEC2"},
       {"/accessors/2/count", "3", "NORMAL has 3 values"},
       {"/accessors/0/count", "5", "whole number of triangles"},
       {"/meshes/0/primitives/0/indices", "17", "accessors[17] is out of range"},
       {"/meshes/0/primitives/0/material", "4", "materials[4] is out of range"},
       {"/meshes/0/primitives/0/mode", "1", "no triangles"},
       {"/bufferViews/1/byteLength", "100000", "buffer view 1"},
       {"/nodes/0/mesh", "2", "meshes[2] is out of range"},
       {"/nodes/0/children", "[0]", "cycle"},
       {"/nodes/0/scale", "[0, 0, 0]", "no triangles"},
       {"/nodes/0/scale", "[1, 1]", "3 numbers"},
       {"/nodes/0/name", "7", "string"},
       {"/scenes/0/nodes", "[]", "no triangles"},
       {"/asset/version", R"("1.0")", "version"},
       {"/buffers/0/uri", R"("absent.bin")", "absent.bin"},
       {"/buffers/0/uri", R"("../outside.bin")", "--asset-root"},
       {"/buffers/0/uri", R"("https://example.invalid/a.bin")", "never fetched"},
       {"/extensionsRequired", R"(["ACME_geometry"])", "ACME_geometry"}}));
  Document document = make_square_document();
  document.json[Json::json_pointer(pointer)] = Json::parse(value);
  const Sandbox sandbox;
  sandbox.write("bad.glb", gltf::write_glb(document));
  sandbox.check_refused("vbake bake bad.glb -o out.h5", {"bad.glb", cause});
  CHECK(sandbox.files().size() == 1);
}

TEST_CASE("a position that is not finite is refused with its part and vertex") {
  Scene scene = make_still_life();
  scene.positions[scene.parts[1].vertices.first + 5].y = GENERATE(NAN, INFINITY);
  const Sandbox sandbox;
  sandbox.write("bad.glb", encode_glb(scene));
  sandbox.check_refused("vbake bake bad.glb -o out.h5", {"bad.glb", "part1", "vertex 5", "NaN"});
}

TEST_CASE("a missing or truncated asset is refused") {
  const Sandbox sandbox;
  sandbox.check_refused("vbake bake absent.glb -o out.h5", {"absent.glb", "No such file"});
  const Bytes whole = gltf::write_glb(make_square_document());
  for (const size_t size : {size_t{3}, size_t{10}, size_t{100}, whole.size() - 1}) {
    sandbox.write("cut.glb", std::span(whole).first(size));
    sandbox.check_refused("vbake bake cut.glb -o out.h5", {"cut.glb", "truncated"});
  }
  sandbox.check_refused(": > empty.glb; vbake bake empty.glb -o out.h5", {"empty.glb", "is empty"});
}

TEST_CASE("a bad flag exits 2 and is named") {
  const auto [flags, cause] =
      GENERATE(table<std::string, const char*>({{"--samples 0", "--samples"},
                                                {"--samples -1", "--samples"},
                                                {"--samples 1e3", "--samples"},
                                                {"--bands 6", "--bands"},
                                                {"--bounces 1000", "--bounces"},
                                                {"--fit best", "point, area, surface"},
                                                {"--outputs ao,glow", "glow"},
                                                {"--sky 0,5", "--sky"},
                                                {"--sky -1", "--sky"},
                                                {"--sun 0,0,0", "--sun"},
                                                {"--sun nan,1,0", "--sun"},
                                                {"--sun-color 1", "needs --sun"},
                                                {"--ground-albedo 2", "--ground-albedo"},
                                                {"--shards 0", "--shards"},
                                                {"--isa mmx", "--isa"},
                                                {"--device abacus", "--device"},
                                                {"--sample 4", "--sample"},
                                                {"-o out.jpg", "out.jpg"},
                                                {"-o in.glb", "replace the input"}}));
  const Sandbox sandbox;
  sandbox.write("in.glb", gltf::write_glb(make_square_document()));
  sandbox.check_refused("vbake bake in.glb -o out.h5 " + flags, {cause});
}

TEST_CASE("an output that cannot be written is refused before the bake") {
  const Sandbox sandbox;
  sandbox.write("in.glb", gltf::write_glb(make_square_document()));
  sandbox.must("mkdir folder.png");
  for (const std::string output : {"absent/out.png", "folder.png", "in.glb/out.png"})
    sandbox.check_refused("vbake bake in.glb --work work -o out.h5 -o " + output, {output});
  CHECK(sandbox.files() == std::set<std::string>{"in.glb"});
}

TEST_CASE("a full disk exits 3 and leaves earlier outputs as they were") {
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(make_still_life()));
  sandbox.write("out.h5", "earlier");
  sandbox.write("out.glb", "earlier");
  SECTION("while passes are written") {}
  SECTION("while outputs are written") {
    sandbox.must("vbake bake in.glb --work work -o first.h5");
  }
  // ulimit -f counts blocks of 512 bytes: the limit leaves room for the GLB, but not the result.
  const Ran ran = sandbox.run("ulimit -f 120; vbake bake in.glb --work work -o out.glb -o out.h5");
  CAPTURE(ran.err);
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "too large"));
  CHECK(sandbox.read("out.h5") == "earlier");
  CHECK(sandbox.read("out.glb") == "earlier");
  for (const std::string& name : sandbox.files()) CHECK(!name.ends_with(".partial"));
}

TEST_CASE("an interrupted bake leaves the earlier output and no temporary file") {
  const Sandbox sandbox;
  sandbox.write("out.h5", "earlier");
  sandbox.must("vbake demo -o in.glb --triangles 20000; mkdir tmp");
  const Ran ran = sandbox.run(
      "TMPDIR=$PWD/tmp vbake bake in.glb -o out.h5 --samples 8192 2>log & "
      "until grep -q trace log; do sleep 0.05; done; kill $!; wait $!");
  CHECK(ran.status == 128 + SIGTERM);
  CHECK(sandbox.read("out.h5") == "earlier");
  CHECK(sandbox.files() == std::set<std::string>{"in.glb", "log", "out.h5"});
}

TEST_CASE("info refuses what is not a whole result") {
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(make_still_life()));
  sandbox.must("vbake bake in.glb -o out.h5 --work work; head -c 9000 out.h5 > cut.h5");
  sandbox.check_refused("vbake info cut.h5", {"cut.h5", "truncated"});
  sandbox.check_refused("vbake info in.glb", {"in.glb"});
  sandbox.check_refused("vbake info work/*/setup-*", {"not a vbake result"});
}

}  // namespace vbake::test
