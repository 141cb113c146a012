#include <stb_image.h>

#include "bake/result/result_file.h"
#include "io/hdf5_file.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

class WithAsset : public Sandbox {
 public:
  WithAsset() { write("in.glb", encode_glb(make_still_life())); }

  Json bake(const std::string& flags) const {
    return Json::parse(must("vbake bake in.glb --json " + flags).out);
  }

  VertexData data(const Path& name) const { return read_result(*this / name).data; }
  Json settings(const Path& name) const {
    return Json::parse(read_result(*this / name).header.settings);
  }
};

}  // namespace

TEST_CASE_METHOD(WithAsset, "a bake reports one JSON object and plain lines of progress") {
  const Ran ran = must("vbake bake in.glb -o out.h5 --json --device cpu");
  const Json report = Json::parse(ran.out);
  CHECK(report["vertices"] == make_still_life().positions.size());
  CHECK(report["triangles"] == make_still_life().triangles.size());
  CHECK(report["rays"] > 0);
  CHECK(report["seconds"] > 0);
  CHECK(report["device"] == "cpu");
  CHECK(report["tasks_reused"] == 0);
  CHECK(has(ran.err, "% trace"));
  CHECK(!has(ran.err, "\r"));
  CHECK(!has(ran.out + ran.err, "error"));

  const Ran quiet = must("vbake bake in.glb -o out.h5 --quiet");
  CHECK((quiet.out + quiet.err).empty());
}

TEST_CASE_METHOD(WithAsset, "a terminal gets a bar") {
  CHECK(has(must("script -qec 'vbake bake in.glb -o out.h5' /dev/null").out, "[####"));
}

TEST_CASE_METHOD(WithAsset, "a result holds the mesh and its parts and outputs and source") {
  bake("-o out.h5 --bands 4");
  const Scene scene = make_still_life();
  const size_t n = scene.positions.size();
  const Hdf5File file(*this / "out.h5", Hdf5File::Mode::kRead);
  CHECK(file.integer_attribute("format_version") == 1);
  CHECK(file.shape("vertex/ao") == Shape{n});
  CHECK(file.shape("vertex/bent_normal") == Shape{n, 3});
  CHECK(file.shape("vertex/occlusion_sh") == Shape{n, 16});
  CHECK(file.shape("vertex/transfer_sh") == Shape{n, 16, 3});
  CHECK(file.shape("vertex/illumination") == Shape{n, 3});
  CHECK(file.list("vertex").size() == 5);
  CHECK(file.read<double>("mesh/positions").back() == near(scene.positions.back().z, 1e-6));
  CHECK(file.read<float>("mesh/albedo").back() == 0.9F);
  CHECK(file.read<uint32_t>("mesh/triangles").back() == scene.triangles.back().z);
  CHECK(load(gltf::parse_document(file.read<uint8_t>("source"))).scene.triangles ==
        scene.triangles);

  const Json info = Json::parse(must("vbake info out.h5 --json --parts").out);
  CHECK(info["settings"]["bands"] == 4);
  CHECK(info["part_list"][1]["path"] == "part1");
  CHECK(info["part_list"][1]["vertices"] == scene.parts[1].vertices.count);
  CHECK(has(must("vbake info out.h5").out, "transfer_sh"));
}

TEST_CASE_METHOD(WithAsset, "info keeps its columns apart, however long a name is") {
  write("a.toml", "[[rule]]\npath = 'part1'\nemit = 1\ngroup = 'daytime_running_lights'");
  const std::string text = must("vbake bake in.glb --config a.toml -o a.h5 && vbake info a.h5").out;
  const auto column_of = [&](const std::string& start, const std::string& cell) {
    const size_t line = text.find("\n  " + start);
    REQUIRE(line != std::string::npos);
    return text.find(cell, line) - line;
  };
  const std::string name = "illumination_lights_daytime_running_lights";
  const std::string vertices = std::to_string(make_still_life().positions.size());
  CHECK(has(text, name + "  " + vertices));
  CHECK(column_of("ao ", vertices) == column_of(name, vertices));
  CHECK(column_of("name ", "shape") == column_of(name, vertices));
}

TEST_CASE_METHOD(WithAsset,
                 "the picture shows the albedo on the left and light alone on the right") {
  bake("-o out.png --ground --bounces 0");
  int width = 0;
  int height = 0;
  const std::unique_ptr<uint8_t, decltype(&stbi_image_free)> pixels(
      stbi_load((*this / "out.png").c_str(), &width, &height, nullptr, 3), stbi_image_free);
  REQUIRE(pixels);
  std::array<int, 2> orange{};
  std::set<uint8_t> greys;
  for (int i = 0; i < width * height; ++i) {
    const uint8_t* pixel = pixels.get() + 3 * i;
    const bool right = i % width >= width / 2;
    if (pixel[0] > pixel[2] + 40) ++orange.at(right ? 1 : 0);
    if (right) greys.insert(pixel[0]);
  }
  CHECK(orange[0] > 3000);
  CHECK(orange[1] == 0);
  CHECK(greys.size() > 80);
}

TEST_CASE_METHOD(WithAsset, "each shard of each pass has a file that later bakes reuse") {
  const Json first = bake("-o a.h5 --work work --shards 2 --bounces 2");
  for (const char* name :
       {"setup-0000-of-0001.h5", "trace-0000-of-0002.h5", "trace-0001-of-0002.h5",
        "bounce1-0001-of-0002.h5", "bounce2-0000-of-0002.h5", "consolidate-0000-of-0001.h5"}) {
    CHECK(files("work").contains(name));
  }
  CHECK(first["tasks_run"] == std::stoi(must("ls work/*/*.h5 | wc -l").out));

  SECTION("whatever the shard count") {
    CHECK(bake("-o b.h5 --work work --shards 5 --bounces 2")["tasks_run"] == 0);
    CHECK(same_bits(data("a.h5"), data("b.h5")));
  }
  SECTION("unless it is missing or damaged") {
    must("rm work/*/consolidate-* work/*/bounce2-0000-*; truncate -s 5000 work/*/trace-0001-*");
    CHECK(bake("-o b.h5 --work work --shards 2 --bounces 2")["tasks_run"] == 3);
    CHECK(same_bits(data("a.h5"), data("b.h5")));
  }
  SECTION("with no ray for another colour of sky") {
    CHECK(bake("-o b.h5 --work work --shards 2 --bounces 2 --sky 2")["rays"] == 0);
    CHECK(data("b.h5")["illumination"].values[0] == 2 * data("a.h5")["illumination"].values[0]);
  }
  SECTION("and never for other settings") {
    const std::string flags = GENERATE(as<std::string>(), "--seed 1", "--samples 9", "--ground",
                                       "--sun 0,1,0", "--bands 4", "--fit point", "--bounces 1");
    bake("-o b.h5 --work work --shards 2 --bounces 2 " + flags);
    bake("-o fresh.h5 --bounces 2 " + flags);
    CHECK(same_bits(data("b.h5"), data("fresh.h5")));
    CHECK(!same_bits(data("b.h5"), data("a.h5")));
  }
}

TEST_CASE_METHOD(WithAsset, "a config file sets any flag and the flag wins") {
  const std::string start = GENERATE(as<std::string>(), "", "\xEF\xBB\xBF");
  const std::string end = GENERATE(as<std::string>(), "\n", " \r\n");
  std::string text = start;
  for (const char* line : {R"(input = "../in.glb")", R"(output = ["out.h5"])", "samples = 8",
                           "bands = 4", "sun = [0, 1, -0.5]", "sun_color = 2", "ground = true"}) {
    text += line + end;
  }
  write("configs/a.toml", text);
  must("vbake bake --config configs/a.toml --samples 5 --no-ground");
  const Json found = settings("configs/out.h5");
  CHECK(found["samples"] == 5);
  CHECK(found["bands"] == 4);
  CHECK(found["sun"] == Json{0, 1, -0.5});
  CHECK(found["sun-color"] == Json{2, 2, 2});
  CHECK(found["ground"] == false);
}

TEST_CASE_METHOD(WithAsset, "a fault in a config file is named with its line") {
  const auto [line, cause] =
      GENERATE(table<std::string, const char*>({{"sample = 8", "sample"},
                                                {"samples = 8.5", "whole number"},
                                                {"ground = 1", "true or false"},
                                                {"sky = 0,5", "TOML"}}));
  write("a.toml", "bands = 2\n" + line + "\n");
  check_refused("vbake bake in.glb -o out.h5 --config a.toml", {"a.toml:2", cause});
}

TEST_CASE_METHOD(WithAsset, "a vector may begin with a minus") {
  bake("-o out.h5 --sun -1,2,3 --ground-height -.5");
  CHECK(settings("out.h5")["sun"] == Json{-1, 2, 3});
  CHECK(settings("out.h5")["ground-height"] == -0.5);
}

TEST_CASE("the samples in data bake") {
  const Sandbox sandbox;
  sandbox.must(R"(vbake demo -o car.glb --triangles 2000 && for config in "$SOURCE"/data/*.toml; do
    vbake bake car.glb --config "$config" -o out.h5 || exit; done)");
  sandbox.must(R"(vbake bake "$SOURCE/data/overhang.gltf" -o out.h5 --fit point --samples 8192)");
  // The middle of the asset's floor lies 1 below the middle of a roof of 2 by 2.
  CHECK(read_result(sandbox / "out.h5").data["ao"].values[4] ==
        near(1 - square_form_factor(1, 1), 0.005));
}

TEST_CASE("the demo car has the triangles asked for and is valid glTF") {
  const int triangles = GENERATE(2000, 30000, 400000);
  const Sandbox sandbox;
  sandbox.must("vbake demo -o car.glb --triangles " + std::to_string(triangles));
  sandbox.check_valid_gltf("car.glb");
  const Scene car = load_asset(sandbox / "car.glb").scene;
  CHECK(car.notes.empty());
  CHECK(static_cast<double>(car.triangles.size()) == near(triangles, 0.05 * triangles));
  const Bounds bounds = measure_bounds(car);
  check_near(bounds.high - bounds.low, {2.1, 1.4, 4.45}, 0.1);
}

TEST_CASE_METHOD(WithAsset, "no output replaces a texture or a digest") {
  bake("-o a.h5 -o paint.png --samples 1");
  must("vbake diff a.json a.h5 --accept");
  write("a.mtl", "newmtl paint\nmap_Kd paint.png\n");
  write("a.obj", "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  const std::string before = read("paint.png") + read("a.json");
  for (const std::string line : {"bake a.obj -o", "bake a.obj --ground-shadow",
                                 "bake in.glb --blocker a.obj -o", "cull a.obj -o"})
    check_refused("vbake " + line + " paint.png", {"paint.png", "may not replace"});
  bake("-o b.h5 --samples 1 --work work");
  for (const std::string line :
       {"bake in.glb -o b.h5 --trace", "plan in.glb -o b.h5 --work work --plan", "cull in.glb -o",
        "status work --trace", "bench -o"})
    check_refused("vbake " + line + " a.json", {"a.json", "digest"});
  CHECK(read("paint.png") + read("a.json") == before);
}

TEST_CASE_METHOD(WithAsset, "a repeated list grows and a repeated path is refused") {
  bake("-o a.h5 --outputs ao --outputs bent_normal");
  CHECK(settings("a.h5")["outputs"] == Json{"ao", "bent_normal"});
  const Json compared =
      Json::parse(must("vbake diff a.h5 a.h5 --outputs ao --outputs bent_normal --json").out);
  CHECK(compared["files"][0]["outputs"].size() == 2);
  check_refused("vbake render a.h5 -o p.png -o q.png", {"--output", "one path"});
  check_refused("vbake diff . absent", {"absent", "no such folder"});
}

TEST_CASE_METHOD(WithAsset, "a flag overrules a key that it cannot stand beside") {
  write("c.toml", "views = 'absent.json'\n");
  CHECK(Json::parse(
            must("vbake cull in.glb --config c.toml --orbit 3 -o a.json --json").out)["views"] ==
        3);
}

TEST_CASE_METHOD(WithAsset, "a plan writes a deleted output again") {
  must("vbake plan in.glb -o a.h5 --work work --plan build.ninja && ninja");
  const VertexData first = data("a.h5");
  must("rm a.h5 && ninja");
  CHECK(same_bits(first, data("a.h5")));
}

}  // namespace vbake::test
