// The host's CUDA path, on the stand-in driver of tests/stand_in/.
#ifdef VBAKE_STAND_IN_DIR

#include <sstream>

#include "bake/result/result_file.h"
#include "io/demo/car.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_device.h"

namespace vbake::test {
namespace {

class WithStandIn : public Sandbox {
 public:
  WithStandIn() {
    write("in.glb", encode_glb(make_still_life()));
    must("mkdir none");
  }

  // `settings` are the stand-in's variables.
  Ran on_gpu(const std::string& settings, const std::string& command) const {
    return run(settings +
               " STAND_IN_LOG=log OCL_ICD_FILENAMES= OCL_ICD_VENDORS=none "
               "LD_LIBRARY_PATH=" VBAKE_STAND_IN_DIR " vbake " +
               command);
  }

  Ran bake(const std::string& settings, const std::string& flags) const {
    std::filesystem::remove(*this / "out.h5");
    return on_gpu(settings, "bake in.glb -o out.h5 --json " + flags);
  }

  Json must_bake(const std::string& settings, const std::string& flags) const {
    const Ran ran = bake(settings, flags);
    CAPTURE(settings, flags, ran.err);
    REQUIRE(ran.status == 0);
    return Json::parse(ran.out);
  }

  VertexData result() const { return read_result(*this / "out.h5").data; }

  std::map<std::string, size_t> calls() const {
    std::map<std::string, size_t> counts;
    std::istringstream lines(read("log"));
    for (std::string name; lines >> name;) lines >> counts[name];
    return counts;
  }

  // `auto` bakes on the CPU with a note, and the named device exits 3. Both name the cause.
  void check_distrusted(const std::string& settings, const std::vector<std::string>& words) const {
    const Json report = must_bake(settings, "--samples 4");
    const Ran named = bake(settings, "--samples 4 --device cuda");
    CAPTURE(settings, report.dump(), named.err);
    CHECK(report["device"] == "cpu");
    CHECK(named.status == 3);
    CHECK(!files().contains("out.h5"));
    for (const std::string& word : words) {
      CHECK(has(report["notes"].dump(), word));
      CHECK(has(named.err, word));
    }
  }

  // Fails call number `pick(count)` of each function, for each of the picks.
  void fail_calls(const std::function<std::set<size_t>(size_t)>& pick) const {
    const std::string few = "--samples 4 --threads 1 ";
    std::map<std::string, VertexData> right;
    for (const char* device : {"cpu", "cuda:0"}) {
      must_bake("", few + "--device " + device);
      right[device] = result();
    }
    size_t turn = 0;
    std::set<std::string> endings;
    for (const auto& [function, count] : calls()) {
      if (!function.starts_with("cu")) continue;
      for (const size_t call : pick(count)) {
        const bool is_named = ++turn % 2 == 0;
        const std::string settings = fmt::format("STAND_IN_FAIL='{} {} {}'", function, call,
                                                 turn % 4 < 2 ? "once" : "always");
        const Ran ran = bake(settings, few + (is_named ? "--device cuda" : ""));
        CAPTURE(settings, is_named, ran.status, ran.err);
        if (is_named && ran.status == 3) {
          CHECK(has(ran.err, "cuda"));
          CHECK(!files().contains("out.h5"));
          endings.insert("exit 3");
          continue;
        }
        REQUIRE(ran.status == 0);
        const std::string device = Json::parse(ran.out)["device"];
        CHECK((!is_named || device == "cuda:0"));
        CHECK(same_bits(result(), right.at(device)));
        endings.insert(device);
      }
    }
    CHECK(endings == std::set<std::string>{"cpu", "cuda:0", "exit 3"});
  }
};

}  // namespace

TEST_CASE_METHOD(WithStandIn, "whichever driver function fails, the bake is right or exits 3") {
  fail_calls([](size_t count) { return std::set{size_t{1}, count - count / 5, count}; });
}

TEST_CASE_METHOD(WithStandIn, "so it is for every single call", "[.every_call]") {
  fail_calls([](size_t count) {
    std::set<size_t> all;
    while (all.size() < count) all.insert(all.size() + 1);
    return all;
  });
}

TEST_CASE_METHOD(WithStandIn, "a GPU that gives a wrong answer is not used") {
  for (const char* entry : {"add_gathered", "receive_light", "finish_direct_light", "tally_survey"})
    check_distrusted(std::string("STAND_IN_SKIP=") + entry, {"cuda:0", "differs from the CPU's"});
  for (const char* spoil : {"0 1", "255 1", "1 1", "0 5", "63 5", "0 100000", "255 100000"})
    check_distrusted(fmt::format("STAND_IN_SPOIL='{}'", spoil), {"cuda:0"});

  const Ran failed = on_gpu("STAND_IN_SKIP=add_gathered", "devices --test");
  CHECK(failed.status == 1);
  CHECK(has(failed.out, "fail: cuda:0: its test bake differs"));

  // A farm's worker is the first to see its GPU.
  REQUIRE(on_gpu("", "plan in.glb -o out.h5 --work work --device cuda --plan build.ninja").status ==
          0);
  const Ran task = on_gpu("STAND_IN_SKIP=add_gathered", "task work/jobs/* setup-0000-of-0001");
  CHECK(task.status == 3);
  CHECK(has(task.err, "differs from the CPU's"));
}

TEST_CASE_METHOD(WithStandIn, "devices --test gives each usable device a verdict and a rate") {
  const Ran ran = on_gpu("", "devices --test --json");
  REQUIRE(ran.status == 0);
  const Json devices = Json::parse(ran.out)["devices"];
  CHECK(devices[0]["test"]["verdict"] == "reference");
  CHECK(devices[1]["test"]["verdict"] == "pass");
  CHECK(devices[1]["test"]["rays_per_second"] > 0);
  CHECK(!devices[2].contains("test"));
}

TEST_CASE_METHOD(WithStandIn, "a GPU with too little free memory is named with both sizes") {
  check_distrusted(fmt::format("STAND_IN_GPU='90 {} 0 5'", VBAKE_CUDA_VERSION),
                   {"needs at least 9 MB", "has 4 MB free"});

  // It passes the first check, and runs out in the trace.
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  scene.triangles.resize(scene.parts[0].triangles.count = 100'000, {0, 1, 3});
  write("in.glb", encode_glb(scene));
  const Json report = must_bake(fmt::format("STAND_IN_GPU='90 {} 0 150'", VBAKE_CUDA_VERSION),
                                "--fit area --samples 1");
  CHECK(report["device"] == "cpu");
  CHECK(has(report["notes"].dump(), "task trace-0000-of-0001 failed"));
}

TEST_CASE_METHOD(WithStandIn, "a GPU that cannot run the kernels is listed with the reason") {
  const auto problem_of = [&](int architecture, int driver, int mode) {
    const std::string settings =
        fmt::format("STAND_IN_GPU='{} {} {} 999'", architecture, driver, mode);
    return Json::parse(on_gpu(settings, "devices --json").out)["devices"][1]["problem"]
        .get<std::string>();
  };
  const int major = VBAKE_CUDA_VERSION / 1000 * 1000;
  CHECK(problem_of(89, major, 0).empty());
  CHECK(problem_of(120, VBAKE_CUDA_VERSION, 0).empty());
  CHECK(has(problem_of(120, VBAKE_CUDA_VERSION - 10, 0), "its driver is for CUDA"));
  CHECK(has(problem_of(90, major - 10, 0), "its driver is for CUDA"));
  CHECK(has(problem_of(70, VBAKE_CUDA_VERSION, 0), "sm_70"));
  CHECK(has(problem_of(90, VBAKE_CUDA_VERSION, 2), "prohibited"));
}

TEST_CASE_METHOD(WithStandIn, "an exclusive GPU serves one process at a time") {
  const std::string exclusive = fmt::format("STAND_IN_GPU='90 {} 3 500'", VBAKE_CUDA_VERSION);
  const Json report = must_bake(exclusive, "--samples 4 --executor local --jobs 3 --retries 0");
  CHECK(report["device"] == "cuda:0");
  CHECK(has(report["notes"].dump(), "one at a time"));
  check_distrusted("exec 9>gpu; flock 9; " + exclusive, {"exclusive compute mode"});
}

TEST_CASE_METHOD(WithStandIn, "a bake that is all in the cache loads no driver") {
  const std::string flags =
      GENERATE("--samples 4 --work work", "--samples 4 --work work --device cuda");
  const Json first = must_bake("", flags);
  const VertexData baked = result();
  CHECK(first["device"] == "cuda:0");
  const Ran again = bake("LD_DEBUG=libs", flags);
  REQUIRE(again.status == 0);
  CHECK(has(again.err, "libembree"));
  CHECK(!has(again.err, "libcuda"));
  CHECK(!has(again.err, "libOpenCL"));
  CHECK(Json::parse(again.out)["tasks_run"] == 0);
  CHECK(Json::parse(again.out)["device"] == "cuda:0");
  CHECK(same_bits(result(), baked));
  CHECK(must_bake("", flags + " --seed 1")["tasks_run"] == 5);
}

TEST_CASE_METHOD(WithStandIn, "a batch starts its GPU once, and leaves OpenCL alone") {
  must("cp in.glb other.glb");
  write("both.toml",
        "output = '{name}.h5'\nsamples = 4\n[[asset]]\ninput = 'in.glb'\n[[asset]]\ninput = "
        "'other.glb'\n");
  const Ran ran = on_gpu("LD_DEBUG=libs", "batch both.toml --executor inline");
  REQUIRE(ran.status == 0);
  CHECK(calls().at("cuModuleLoadData") == 2);
  CHECK(calls().at("new_contexts") == 1);
  CHECK(!has(ran.err, "libOpenCL"));
}

TEST_CASE_METHOD(WithStandIn, "a GPU's test bake is one span of the timeline") {
  must_bake("", "--samples 4 --trace trace.json");
  const Json trace = Json::parse(read("trace.json"));
  std::map<std::string, size_t> spans;
  for (const Json& event : trace["traceEvents"]) ++spans[event["name"]];
  CHECK(spans["check cuda:0"] == 1);
  CHECK(spans["build wide tree"] == 1);
}

TEST_CASE_METHOD(WithStandIn, "CUDA and OpenCL give the same bits") {
  write("in.glb", encode_glb(generate_car(3000)));
  const std::string flags = "--sun 1,1,0 --config \"$SOURCE/data/car.toml\" --device ";
  must_bake("", flags + "cuda");
  must(kWithOnlyPocl + "vbake bake in.glb -o opencl.h5 " + flags + "opencl");
  CHECK(same_bits(result(), read_result(*this / "opencl.h5").data));
}

TEST_CASE_METHOD(WithStandIn, "a GPU gives the same bits wherever its links and rows are kept") {
  write("in.glb", encode_glb(generate_car(3000)));
  const std::string flags =
      GENERATE("--fit surface --samples 48 --bounces 5 --eye 0,1,0 ",
               "--fit point --samples 16 --outputs illumination_bounces,illumination_sh ");
  const auto bytes_back = [&](const std::string& settings, const std::string& more) {
    const Json report = must_bake(settings, flags + "--sun 1,1,0 --device cuda " + more);
    return report["device_counters"]["bytes_from_device"].get<size_t>();
  };
  const size_t least = bytes_back("", "");
  const VertexData resident = result();
  for (const char* more : {"--work work --shards 3", "--executor local --shards 2"}) {
    CAPTURE(more);
    CHECK(bytes_back("", more) > least);
    CHECK(same_bits(result(), resident));
  }
  must("rm work/*/consolidate* work/*/bounce[23]-0001* work/*/trace-0002*");
  bytes_back("", "--work work --shards 3");
  CHECK(same_bits(result(), resident));
}

TEST_CASE_METHOD(WithStandIn, "a GPU plans the samples of every fit as the CPU does") {
  const std::string flags =
      GENERATE("--fit area", "--fit point", "--eye 0,1,2") + std::string(" --samples 32");
  const uint64_t rays = must_bake("", flags + " --device cpu")["rays"];
  const std::vector<float> cpu = result().at("illumination").values;
  must_bake("", flags + " --device cpu --seed 1");
  const double noise = rmse(cpu, result().at("illumination").values);
  CHECK(must_bake("", flags + " --device cuda")["rays"].get<double>() ==
        Approx(rays).epsilon(1e-3));
  CHECK(rmse(cpu, result().at("illumination").values) < noise / 20);
}

TEST_CASE_METHOD(WithStandIn, "links that a GPU has no room for wait on the host") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kIn, 6, false);
  write("in.glb", encode_glb(scene));
  const std::string flags = "--device cuda --samples 2048 --bounces 2 --outputs illumination";
  const Json roomy = must_bake("", flags)["device_counters"];
  const VertexData resident = result();
  const Json tight = must_bake(fmt::format("STAND_IN_GPU='90 {} 0 10'", VBAKE_CUDA_VERSION),
                               flags)["device_counters"];
  CHECK(tight["bytes_to_device"].get<size_t>() >
        roomy["bytes_to_device"].get<size_t>() + 1'000'000);
  CHECK(same_bits(result(), resident));
}

TEST_CASE_METHOD(WithStandIn, "more samples move no more bytes, and the first wave is short") {
  const Json few = must_bake("", "--samples 16")["device_counters"];
  const Json many = must_bake("", "--samples 1024")["device_counters"];
  CHECK(many["waves"] > few["waves"]);
  CHECK(many["kernel_seconds"] > 0);
  CHECK(many["bytes_to_device"] == few["bytes_to_device"]);
  CHECK(many["bytes_from_device"] == few["bytes_from_device"]);
  CHECK(calls().at("first_wave") < 2000);
}

}  // namespace vbake::test

#endif
