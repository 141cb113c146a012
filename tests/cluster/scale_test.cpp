#include <fmt/core.h>

#include <iostream>

#include "bake/setup/shard_costs.h"
#include "tests/support/farm.h"

namespace vbake::test {

TEST_CASE_METHOD(Farm, "eight times the shards read less than twice the bytes in a bounce") {
  must("vbake demo -o car.glb --triangles 30000");
  write_worker("");  // a process for each task, as on a farm
  const auto count_bytes = [&](int shards) {
    must(
        fmt::format("vbake bake car.glb -o {0}.h5 --executor local --device cpu --bounces 1 "
                    "--shards {0} --trace trace.json --worker ./worker",
                    shards));
    const Json events = Json::parse(read("trace.json"))["traceEvents"];
    std::set<int> bounces;
    for (const Json& event : events) {
      if (event["name"].get<std::string>().starts_with("bounce1-"))
        bounces.insert(event["pid"].get<int>());
    }
    REQUIRE(bounces.size() == static_cast<size_t>(shards));
    double bytes = 0;
    for (const Json& event : events) {
      if (bounces.contains(event["pid"]) && event["name"].get<std::string>().starts_with("read"))
        bytes += event["args"]["bytes"].get<double>();
    }
    return bytes;
  };
  CHECK(count_bytes(64) < 2 * count_bytes(8));
  CHECK(same_bits(read_result(*this / "8.h5").data, read_result(*this / "64.h5").data));
}

TEST_CASE_METHOD(Farm, "workers restore the tree that setup has built and give the same bits") {
  // The second has enough paths for spatial splits.
  const std::string bake = "vbake bake car.glb --device cpu --bounces 1 --samples " +
                           GENERATE(as<std::string>(), "8", "600");
  if (kernel::best_isa() < kernel::Isa::kAvx2) {
    std::cout << "NOT_RUN: without AVX2 the tree is Embree's own, which is not stored\n";
    return;
  }
  write_worker("");  // a process for each task, as on a farm
  must(bake + " -o inline.h5 && " + bake +
       " -o out.h5 --executor local --shards 3 --trace trace.json --worker ./worker");
  CHECK(same_bits(read_result(*this / "inline.h5").data, read_result(*this / "out.h5").data));
  std::map<std::string, int> spans;
  const Json trace = Json::parse(read("trace.json"));
  for (const Json& event : trace["traceEvents"]) ++spans[event["name"]];
  CHECK(spans["build tree"] == 1);
  CHECK(spans["restore tree"] == 3);
}

TEST_CASE_METHOD(Farm, "there are never more shards than there is work for") {
  // So few vertices make one block for the area means, and one for the fit.
  Scene square;
  add_square(square, {0, 0, 0}, kY, 1, dvec3(0.5));
  write("square.glb", encode_glb(square));
  const std::string bake = "vbake bake square.glb -o out.h5 --json --shards 300 --bounces 1 ";
  CHECK(json(bake)["tasks_run"] == 2 + 2 * 2);
  CHECK(json(bake + "--fit area")["tasks_run"] == 2 + 2 * 1);
  CHECK(json("vbake cull car.glb -o out.json --json --shards 300 --orbit 5")["tasks_run"] == 5 + 1);
}

TEST_CASE("a farm's shards follow the length of the bake and the cores of a task") {
  RunOptions farm;
  farm.executor = Executor::kSlurm;
  CHECK(farm.chosen_shards(0) == 1);
  CHECK(farm.chosen_shards(16) == 8);
  CHECK(farm.chosen_shards(1000) == 64);
  CHECK(farm.chosen_shards(3000) == 100);
  CHECK(farm.chosen_shards(1e9) == 256);
  farm.slurm.cpus = "4";
  CHECK(farm.chosen_shards(16) == 2);
}

TEST_CASE("shards are runs of blocks that differ in cost by one block at most") {
  std::vector<float> costs(300, 1);
  std::fill_n(costs.begin() + 40, 50, 9.0F);
  const uint32_t shards = GENERATE(1U, 7U, 300U, 1000U);
  uint32_t next = 0;
  for (const Range cut : cut_shards(costs, shards)) {
    CHECK(cut.first == next);
    CHECK((cut.count > 0 || shards > costs.size()));
    next = cut.end();
    CHECK(std::accumulate(costs.begin() + cut.first, costs.begin() + next, 0.0) ==
          near(700.0 / shards, 9));
  }
  CHECK(next == costs.size());
}

TEST_CASE("tapered shards shrink from round to round") {
  const std::vector<Range> cuts = cut_shards(std::vector<float>(2780, 1), 6, 3);
  std::vector<uint32_t> counts;
  std::ranges::transform(cuts, std::back_inserter(counts), &Range::count);
  CHECK((counts == std::vector<uint32_t>{1000, 1000, 300, 300, 90, 90}));
}

TEST_CASE_METHOD(Farm, "shards trace about as many rays as each other") {
  must("vbake demo -o car.glb --triangles 30000");
  must("vbake plan car.glb -o out.h5 --work work --shards 4 --plan plan.json");
  must("vbake task work/jobs/* setup-0000-of-0001");
  std::vector<double> rays;
  for (const std::string shard : {"0", "1", "2", "3"})
    rays.push_back(json("vbake task --json work/jobs/* trace-000" + shard + "-of-0004")["rays"]);
  CHECK(std::ranges::max(rays) < 1.3 * std::accumulate(rays.begin(), rays.end(), 0.0) / 4);
}

}  // namespace vbake::test
