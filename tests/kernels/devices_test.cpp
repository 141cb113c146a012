#include <stb_image_write.h>

#include "bake/passes/devices.h"
#include "bake/result/result_file.h"
#include "io/demo/car.h"
#include "kernels/gpu/waves.h"
#include "kernels/opencl/build_log.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_device.h"

namespace vbake::test {
namespace {

float difference_percentile(std::vector<float> a, const std::vector<float>& b, size_t percent) {
  std::ranges::transform(a, b, a.begin(), [](float x, float y) { return std::abs(x - y); });
  std::ranges::sort(a);
  return a[a.size() * percent / 100];
}

class WithStillLife : public Sandbox {
 public:
  WithStillLife() { write("in.glb", encode_glb(make_still_life())); }

  void check_fails(const std::string& line, const std::string& cause) const {
    const Ran ran = run(line);
    CAPTURE(line, ran.err);
    CHECK(ran.status == 3);
    CHECK(has(ran.err, cause));
    CHECK(!files().contains("out.h5"));
  }
};

}  // namespace

// It is hidden, since it is run once for each device other than the CPU.
TEST_CASE("a device alone or beside the CPU differs from the CPU only by rounding",
          "[.agreement]") {
  const Scene car = generate_car(10000);
  Settings settings;
  settings.sun = kY;
  const auto bake_on = [&](const std::vector<std::string>& devices) {
    RunOptions options;
    options.devices = devices;
    return Baked(car, settings, options);
  };
  const Baked cpu = bake_on({"cpu"});
  const Baked alone = bake_on({test_device()});
  const Baked beside = bake_on({test_device(), "cpu"});
  CHECK(alone.report().notes == cpu.report().notes);
  CHECK(beside.report().notes.size() == cpu.report().notes.size() + 1);
  settings.seed = 1;
  const Baked reseeded = bake_on({"cpu"});

  for (const auto& [name, array] : cpu.data()) {
    INFO(name);
    for (const Baked* other : {&alone, &beside}) {
      const std::vector<float>& values = other->data().at(name).values;
      // Rounding moves most values by a few ulps, and a few by more, where it makes a ray miss.
      CHECK(difference_percentile(array.values, values, 90) < 1e-6);
      CHECK(rmse(array.values, values) <
            rmse(array.values, reseeded.data().at(name).values) / 1000);
    }
  }
}

TEST_CASE("many workers' waves fit on one GPU together, and a lone task's are larger") {
  const uint64_t room = GENERATE(8'000'000'000, 24'000'000'000, 80'000'000'000);
  const kernel::DeviceInfo gpu{"cuda:0", "", "", true, room, room, ""};
  const kernel::RowLayout row = prepare_scene(make_still_life(), {}).constants.row;
  const uint64_t workers = room / 2'000'000'000;
  const uint64_t slots = kernel::count_wave_slots(gpu, row, room, 1 / static_cast<double>(workers));
  CHECK(workers * slots * 1000 < room / 3);  // a slot takes under 1,000 bytes
  CHECK(kernel::count_wave_slots(gpu, row, room, 1) > slots);
}

TEST_CASE("auto is the first usable GPU and never OpenCL on a CPU") {
  std::vector<kernel::DeviceInfo> devices{{"cpu", "", "", false, 0, 0, ""},
                                          {"cuda:0", "", "", true, 0, 0, "too old"},
                                          {"opencl:0", "", "", false, 0, 0, ""}};
  CHECK(automatic_device(devices) == "cpu");
  devices.push_back({"opencl:1", "", "", true, 0, 0, ""});
  CHECK(automatic_device(devices) == "opencl:1");
}

TEST_CASE_METHOD(WithStillLife, "without drivers the CPU bakes and a named device exits 3") {
  const std::string bare =
      "mkdir -p none; OCL_ICD_FILENAMES= OCL_ICD_VENDORS=none CUDA_VISIBLE_DEVICES= vbake ";
  const Json listed = Json::parse(must(bare + "devices --json").out);
  CHECK(listed["auto"] == "cpu");
  CHECK(listed["devices"].back()["problem"] == "no driver offers a device");
  CHECK(has(must(bare + "devices").out, "unusable: "));
  check_fails(bare + "bake in.glb -o out.h5 --device opencl", "no driver offers a device");
  check_fails(bare + "bake in.glb -o out.h5 --device cpu --device cuda:0", "--device cuda:0");
  check_fails("vbake bake in.glb -o out.h5 --device opencl:63", "no such device");
  CHECK(Json::parse(must(bare + "bake in.glb -o out.h5 --json").out)["device"] == "cpu");
}

TEST_CASE_METHOD(WithStillLife,
                 "kernels from a folder are built and never share files with others") {
  must(R"(cp -r "$SOURCE/kernels" k)");
  const std::string bake =
      "vbake bake in.glb --work work --json --device opencl --kernel-dir k -o ";
  must("vbake bake in.glb --work work --device cpu -o cpu.h5");
  CHECK(Json::parse(must("vbake bake in.glb --work work --json --device opencl -o a.h5")
                        .out)["tasks_run"] == 6);
  CHECK(Json::parse(must(bake + "b.h5").out)["tasks_run"] == 0);
  must("sed -i '3a no such type;' k/transport/sh.h");
  const std::set<std::string> before = files("work");
  check_fails(bake + "out.h5", "sh.h:4");
  CHECK(files("work") == before);
}

TEST_CASE("a build log that counts the joined source's lines gets the files' own") {
  const std::string source = "#line 1 \"a.cl\"\nx\n#line 1 \"b.h\"\ny\nz\n#line 3 \"a.cl\"\nw\n";
  CHECK(kernel::name_lines_in_log("<kernel>:5:1: error\nz\n<kernel>:7:2: note\nb.h:1:1: a\n",
                                  source) == "b.h:2:1: error\nz\na.cl:3:2: note\nb.h:1:1: a\n");
}

TEST_CASE_METHOD(WithStillLife, "workers get all of OCL_ICD_FILENAMES from a loader that cuts it") {
  const Ran ran =
      must("OCL_ICD_FILENAMES=a.so:b.so LD_PRELOAD=" VBAKE_STAND_IN_LOADER
           " vbake bake in.glb -o out.h5 --device opencl --executor local --jobs 1 --json");
  CHECK(has(Json::parse(ran.out)["device"].get<std::string>(), "opencl"));
}

TEST_CASE_METHOD(WithStillLife, "a device with too little memory exits 3 with both sizes") {
  // One block has the sums of all these triangles, at 81,504 bytes each. PoCL has a gibibyte, of
  // which it shares half with the host and allows a quarter for one array.
  const auto [triangles, cause] = GENERATE(
      table<uint32_t, std::string>({{16000, "MB, and the device has 536 MB free"},
                                    {4000, "an array of 327 MB, and the driver allows 268 MB"}}));
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5));
  scene.triangles.resize(scene.parts[0].triangles.count = triangles, {0, 1, 3});
  write("in.glb", encode_glb(scene));
  check_fails(kWithOnlyPocl +
                  "POCL_MEMORY_LIMIT=1 vbake bake in.glb -o "
                  "out.h5 --device opencl --fit area --bounces 64 --bands 5",
              cause);
}

TEST_CASE_METHOD(WithStillLife, "the kernels run clean under Oclgrind with every feature") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.8), 4);
  add_box(scene, {0, 0.5, 0}, dvec3(0.2), dvec3(0.8), Facing::kOut);
  add_square(scene, {0.7, 0.5, 0}, -kX, 0.3, dvec3(0.5), 2);
  add_square(scene, kY, kY, 0.5, dvec3(0.5));
  Document document = gltf::parse_document(encode_glb(scene));
  const size_t texture =
      add_texture(document, encode_png(make_picture(2, 1, {255, 9, 9, 255, 9, 9, 255, 99})));
  document.json["materials"][3].update(
      {{"alphaMode", "BLEND"},
       {"pbrMetallicRoughness", {{"baseColorTexture", {{"index", texture}}}}}});
  write("in.glb", gltf::write_glb(document));
  const HdrImage sky = make_sky(16, [](dvec3 d) { return dvec3(d.y > 0.9 ? 50 : 1); });
  stbi_write_hdr((*this / "sky.hdr").c_str(), sky.width, sky.height, 3, sky.rgb.data());
  write("a.toml",
        "sky = 'sky.hdr'\nsun = [1, 1, 0]\nground = true\nmax-distance = 1\noutputs = "
        "'ao,transfer_sh,illumination,illumination_sh'\n"
        "[[rule]]\npath = 'part1'\nspin = true\naxle = [1, 0, 0]\n[[rule]]\npath = 'part2'\nemit = "
        "1\ngroup = 'a'\n");
  const std::string flags = GENERATE("--samples 6", "--samples 2 --fit point --bounces 1");
  const Ran ran = must(
      "oclgrind --build-options -cl-opt-disable --data-races --check-api --log log vbake bake "
      "in.glb --config a.toml -o out.h5 --device opencl --threads 1 " +
      flags + " && cat log");
  CAPTURE(ran.out);
  CHECK(ran.out.empty());
  CHECK(has(read_result(*this / "out.h5").header.provenance, "Oclgrind"));
  must("vbake bake in.glb --config a.toml -o cpu.h5 --device cpu " + flags);
  CHECK(rmse(read_result(*this / "out.h5").data["illumination"].values,
             read_result(*this / "cpu.h5").data["illumination"].values) < 0.02);
}

}  // namespace vbake::test
