#include "tests/support/farm.h"

namespace vbake::test {
namespace {

class Batch : public Farm {
 public:
  Batch() {
    must("mkdir cars tmp; cp car.glb cars/a.glb; vbake demo -o cars/b.glb --triangles 2000");
    write("cars.toml", kShared + "[[asset]]\ninput = 'cars/*.glb'\n");
  }

  static inline const std::string kShared =
      "samples = 16\nbounces = 2\nisa = 'baseline'\ndevice = 'cpu'\nwork = 'work'\n"
      "output = ['out/{name}.h5']\n";

  static std::vector<std::string> outcomes(const Json& report) {
    std::vector<std::string> found;
    for (const Json& asset : report["assets"]) found.push_back(asset["outcome"]);
    return found;
  }
};

}  // namespace

TEST_CASE_METHOD(Batch, "a batch bakes each asset as one task and reuses the unchanged") {
  const std::string line = "vbake batch cars.toml --json --scratch tmp --executor " +
                           GENERATE(as<std::string>(), "inline", "local");
  const Json first = json(line);
  CHECK(outcomes(first) == Argv{"baked", "baked"});
  CHECK(first["tasks_run"] == 2);
  check_undisturbed("out/a.h5");
  CHECK(files("tmp").empty());
  CHECK(!files("work").contains("trace-0000-of-0001.h5"));

  must("vbake demo -o cars/b.glb --triangles 2500; rm -r out");
  const Json second = json(line + " --trace trace.json");
  CHECK(outcomes(second) == Argv{"reused", "baked"});
  CHECK(second["assets"][0]["rays"] == 0);
  CHECK(has(second["assets"][1]["explain"][0]["cause"], "the geometry"));
  CHECK(has(read("trace.json"), "asset-0001-of-0002"));
  check_undisturbed("out/a.h5");
  CHECK(bake("-o out.h5 --work work")["tasks_run"] == 0);
}

TEST_CASE_METHOD(Batch, "a pattern does not take the last run's outputs for assets") {
  const std::string line = "vbake batch cars.toml --json -o 'cars/{name}-baked.glb'";
  CHECK(outcomes(json(line)) == Argv{"baked", "baked"});
  CHECK(outcomes(json(line)) == Argv{"reused", "reused"});
  CHECK(json(R"(vbake batch "$SOURCE/data/batch/cars.toml" --json --work work  -o 'out/{name}.h5')")
            ["assets"][1]["outcome"] == "baked");
}

TEST_CASE_METHOD(Batch, "only a long bake of a batch is sharded") {
  must("vbake demo -o cars/b.glb --triangles 30000");
  const std::string line =
      "vbake batch cars.toml --json --executor local --shard-above 0.06 --shards 3";
  const Json report = json(line);
  CHECK(report["assets"][0]["sharded"] == false);
  CHECK(report["assets"][1]["sharded"] == true);
  CHECK(report["tasks_run"] == 2 + 3 + 3 * 3);
  CHECK(outcomes(report) == Argv{"baked", "baked"});
  must("vbake bake cars/b.glb -o b.h5" + kFlags);
  CHECK(same_bits(read_result(*this / "b.h5").data, read_result(*this / "out/b.h5").data));
  CHECK(outcomes(json(line)) == Argv{"reused", "reused"});
}

TEST_CASE_METHOD(Batch, "an asset overrides the shared settings and a flag overrides both") {
  write("cars.toml", kShared + R"(seed = 5
    [[rule]]
    path = 'body'
    albedo = 0.5
    [[asset]]
    input = 'cars/a.glb'
    [[asset]]
    input = 'cars/a.glb'
    name = 'night'
    samples = 4
    bands = 4
    output = ['{name}.h5']
    [[asset.rule]]
    path = 'glass'
    casts = false)");
  must("vbake batch cars.toml --bands 2");
  const Json plain = json("vbake info out/a.h5 --json")["settings"];
  const Json night = json("vbake info night.h5 --json")["settings"];
  CHECK(Json{plain["samples"], plain["seed"], plain["bands"], plain["rule"].size()} ==
        Json{16, 5, 2, 1});
  CHECK(Json{night["samples"], night["seed"], night["bands"], night["rule"].size()} ==
        Json{4, 5, 2, 2});
  CHECK(files("out").size() == 1);
}

TEST_CASE_METHOD(Batch, "an asset's config lies between the shared keys and its own") {
  write("looks/a.toml",
        "seed = 7\nsamples = 5\nbands = 4\nexecutor = 'slurm'\noutput = 'night.h5'\n"
        "[[rule]]\npath = 'glass'\ncasts = false\n");
  write("looks/b.toml", "seed = 8\n");
  write("cars.toml", kShared + R"(seed = 5
    [[rule]]
    path = 'body'
    albedo = 0.5
    [[asset]]
    input = 'cars/*.glb'
    config = 'looks/{name}.toml'
    samples = 4
    [[asset]]
    input = 'car.glb'
    config = 'looks/b.toml')");
  must("vbake batch cars.toml --bands 2");
  const auto settings_of = [&](const std::string& file) {
    const Json all = json("vbake info --json " + file)["settings"];
    return Json{all["samples"], all["seed"], all["bands"], all["rule"].size()};
  };
  CHECK(settings_of("looks/night.h5") == Json{4, 7, 2, 2});
  CHECK(settings_of("out/b.h5") == Json{4, 8, 2, 1});
  CHECK(settings_of("out/car.h5") == Json{16, 8, 2, 1});

  write("looks/a.toml", "\nsample = 1");
  check_refused("vbake batch cars.toml", {"looks/a.toml:2"});
  must("rm looks/a.toml");
  check_refused("vbake batch cars.toml", {"looks/a.toml"});
}

TEST_CASE_METHOD(Batch, "a batch's JSON gives each asset all that a bake's does") {
  const std::string flags = " --json --ground-shadow shadow.png --sky 0 --eye 0,-500,0 --shards 2 ";
  write("one.toml", kShared + "[[asset]]\ninput = 'car.glb'\n");
  const Json alone = bake("-o out.h5 --work other" + flags);
  REQUIRE(!alone["notes"].empty());
  const Json asset = json("vbake batch one.toml" + flags +
                          GENERATE("", "--executor local --shard-above 1e-6"))["assets"][0];
  for (const auto& [key, value] : alone.items()) {
    CAPTURE(key);
    CHECK(asset.contains(key));
  }
  for (const char* key :
       {"vertices", "triangles", "parts", "rays", "device", "isa", "notes", "ground_shadow"})
    CHECK(asset[key] == alone[key]);
  CHECK(asset["timings"].size() == alone["timings"].size());
}

TEST_CASE_METHOD(Batch, "a bad asset or a crash does not stop the rest of a batch") {
  write("cars/0.glb", "not a car");
  Ran ran = run("vbake batch cars.toml --json");
  CHECK(ran.status == 2);
  CHECK(outcomes(Json::parse(ran.out)) == Argv{"failed", "baked", "baked"});
  CHECK(has(ran.err, "cars/0.glb"));
  CHECK(has(ran.err, "2 baked, 0 reused and 1 failed"));

  write_worker("case $3 in asset-0001*) kill -SEGV $$; esac");
  ran = run("vbake batch cars.toml --json --executor local --worker ./worker");
  CHECK(ran.status == 3);
  CHECK(outcomes(Json::parse(ran.out)) == Argv{"failed", "failed", "reused"});
  CHECK(has(ran.err, "asset-0001-of-0003.log"));
}

TEST_CASE_METHOD(Batch, "a fault in a batch's file is named before any bake") {
  const auto [text, cause] = GENERATE(table<std::string, const char*>(
      {{"", "no [[asset]]"},
       {"[[asset]]\nseed = 1", "bad.toml:7"},
       {"[[asset]]\ninput = 'car.glb'\nsample = 1", "bad.toml:9"},
       {"[[asset]]\ninput = 'car.glb'\nexecutor = 'local'", "holds for all"},
       {"[[asset]]\ninput = 'cars/*.glb'\noutput = 'one.h5'", "{name}"}}));
  write("bad.toml", kShared + text);
  check_refused("vbake batch bad.toml", {cause});
  CHECK(!is_present(*this / "work"));
}

}  // namespace vbake::test
