#include "bake/fit/regions.h"
#include "bake/passes/consolidated.h"
#include "bake/setup/sites.h"
#include "cluster/pass_stages.h"
#include "io/demo/car.h"
#include "tests/support/farm.h"

namespace vbake::test {
namespace {

Consolidated bake_in_shards(const KernelScene& scene, const Settings& settings, uint32_t shards,
                            uint32_t consolidate_shards) {
  const TemporaryFolder folder;
  RunOptions options;
  options.shards = shards;
  BakeJob job = plan_bake_job(scene, settings, {folder.path(), folder.path()}, options);
  job.devices = DeviceChoice::by_kind({"cpu"});
  job.consolidate_shards = consolidate_shards;
  for (const Stage& stage : make_bake_stages(job, &scene, {})) {
    for (const Task& task : stage.tasks) stage.run(task, [](double) {});
  }
  return read_consolidated(job);
}

// A floor under a roof. Each tile has 14,641 vertices, and tiles that touch are one island.
Scene make_tiles(int tiles, double gap) {
  Scene scene;
  for (int tile = 0; tile < tiles; ++tile)
    add_square(scene, tile * (2 + gap) * kX, kY, 1, dvec3(0.5), 120);
  add_square(scene, {5, 1, 0}, -kY, 4, dvec3(0.5));
  return scene;
}

}  // namespace

TEST_CASE("regions hold every triangle once and whole") {
  Settings settings;
  settings.samples = 1;
  Mesh mesh = prepare_scene(generate_car(30000), settings).mesh;
  const uint32_t sites = assign_sites(mesh);
  const std::vector<Region> regions = cut_regions(mesh.vertices, mesh.triangles, sites);
  CHECK(regions.size() > 3);
  uint32_t next = 0;
  size_t triangles = 0;
  for (const Region& region : regions) {
    CHECK(region.sites.first == std::exchange(next, region.sites.end()));
    triangles += region.triangles.size();
    CHECK(std::ranges::all_of(region.triangles, [&](uint32_t t) {
      return std::ranges::all_of(mesh.triangles[t].vertex, [&](uint32_t v) {
        return mesh.vertices[v].site - region.sites.first < region.sites.count;
      });
    }));
  }
  CHECK(next == sites);
  CHECK(triangles == mesh.triangles.size());
}

TEST_CASE("the shards of consolidate change no bit of the values or of their noise") {
  Settings settings;
  settings.samples = 8;
  settings.fit = GENERATE(Fit::kPoint, Fit::kArea, Fit::kSurface);
  settings.bounces = GENERATE(0U, 2U);
  settings.sun = dvec3{1, 1, 1};
  settings.ground = true;
  settings.outputs = {"ao", "bent_normal", "illumination", "illumination_bounces", "transfer_sh"};
  const KernelScene scene = prepare_scene(generate_car(20000), settings);
  const Consolidated whole = bake_in_shards(scene, settings, 1, 1);
  // The last has more shards than there are regions.
  for (const auto& [shards, consolidate_shards] : {std::pair{5U, 3U}, {1U, 2U}, {2U, 16U}}) {
    const Consolidated joined = bake_in_shards(scene, settings, shards, consolidate_shards);
    CHECK(same_bits(whole.data, joined.data));
    CHECK(whole.findings.size() == joined.findings.size());
    for (const auto& [name, noise] : whole.noise) {
      CHECK((noise.vertices == joined.noise.at(name).vertices));
      CHECK(std::ranges::equal(std::as_bytes(std::span(noise.parts)),
                               std::as_bytes(std::span(joined.noise.at(name).parts))));
    }
  }
}

TEST_CASE("consolidate is sharded only where that can gain") {
  Settings settings;
  settings.samples = 64;
  const auto count_shards = [&](const Scene& scene, Executor executor, uint32_t threads) {
    RunOptions options;
    options.executor = executor;
    options.threads = threads;
    options.shards = options.jobs = 8;
    return plan_bake_job(prepare_scene(scene, settings), settings, {}, options).consolidate_shards;
  };
  const Scene apart = make_tiles(15, 1);
  CHECK(count_shards(apart, Executor::kSlurm, 0) == 2);
  CHECK(count_shards(apart, Executor::kLocal, 1) == 7);
  CHECK(count_shards(apart, Executor::kLocal, 0) == 1);
  CHECK(count_shards(apart, Executor::kInline, 1) == 1);
  CHECK(count_shards(make_tiles(15, 0), Executor::kSlurm, 0) == 1);
  CHECK(count_shards(generate_car(20000), Executor::kSlurm, 0) == 1);
}

TEST_CASE_METHOD(Farm,
                 "a result in several shards is reused by any run and mended shard by shard") {
  write("tiles.glb", encode_glb(make_tiles(5, 1)));
  const std::string bake = "vbake bake tiles.glb --json --work work" + kFlags;
  const std::string sharded = bake + "--executor local --jobs 2 --threads 1 ";
  must(sharded + "-o first.h5 && ls work/*/consolidate-0001-of-0002.h5");
  const auto check_same = [&] {
    CHECK(same_bits(read_result(*this / "first.h5").data, read_result(*this / "out.h5").data));
  };
  CHECK(json(bake + "-o out.h5")["tasks_run"] == 0);
  check_same();

  const Json mended = json("cp work/*/consolidate-0000-* $(echo work/*/consolidate-0001-*); " +
                           bake + "--shards 2 -o out.h5");
  CHECK(mended["tasks_run"] == 1);
  CHECK(has(mended["notes"].back(), "consolidate-0001-of-0002.h5 is another task's file"));
  check_same();

  // Half of a result is none, and a result needs no other file.
  CHECK(json("rm work/*/consolidate-0000-*; " + bake + "--shards 2 -o out.h5")["tasks_run"] == 1);
  check_same();
  CHECK(json("rm work/*/setup-* work/*/trace-*; " + sharded + "-o out.h5")["tasks_run"] == 0);
  check_same();

  must(sharded + "--shards 2 --sky 2 -o out.h5");
  CHECK(has(must(bake + "--shards 2 --sky 3 --explain -o out.h5").err,
            "(1 task): changed: the sky\n"));
}

TEST_CASE_METHOD(Farm, "a GPU that keeps its light to itself mends a result of several shards") {
  write("tiles.glb", encode_glb(make_tiles(5, 1)));
  const std::string bake =
      "vbake bake tiles.glb --work work --samples 2 --bounces 1 --device opencl ";
  must(bake + "--executor local --jobs 2 --threads 1 -o sharded.h5");
  must("truncate -s 5000 work/*/consolidate-*-of-0002.h5; " + bake + "--scratch . -o mended.h5");
  CHECK(same_bits(read_result(*this / "sharded.h5").data, read_result(*this / "mended.h5").data));
}

TEST_CASE_METHOD(Farm, "a local batch shards the consolidate of a long bake") {
  write("tiles.glb", encode_glb(make_tiles(5, 1)));
  write("batch.toml", "[[asset]]\ninput = 'tiles.glb'\noutput = 'out.h5'\n");
  must(
      "vbake batch batch.toml --work work --executor local --jobs 2 --threads 1 --shards 2 "
      "--shard-above 0.001" +
      kFlags);
  CHECK(files("work").contains("consolidate-0001-of-0002.h5"));
}

}  // namespace vbake::test
