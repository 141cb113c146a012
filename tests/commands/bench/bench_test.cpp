#include "commands/bench/bench_file.h"
#include "tests/support/catch.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// Times are made up here, since no test may depend on the machine's speed.
std::string bench_with(const std::vector<double>& seconds, const std::string& created) {
  Bench bench;
  bench.created = created;
  bench.measurements = {{{"trace", 2000, 8, "cpu", 1, 1}, {6, 6, 6}, 12, 0},
                        {{"trace", 2000, 8, "cpu", 1, 4}, seconds, 12, 0}};
  return bench_as_json(bench);
}

}  // namespace

TEST_CASE_METHOD(Sandbox, "bench measures every case of a sweep") {
  const Json out = Json::parse(must("vbake bench --triangles 2000 --samples 2,4 --threads 1,2 "
                                    "--shards 2 --repeats 2 --json -o a.json -o a.csv -o a.svg")
                                   .out);
  CHECK(out == Json::parse(read("a.json")));
  CHECK(out["cases"].size() == 3 * 4 + 3 * 2);
  std::map<std::string, double> work;
  for (const Json& row : out["cases"]) {
    CHECK(row["seconds"].size() == 2);
    CHECK(row["peak_bytes"] > 1e6);
    CHECK(row["work"] > 0);
    if (row["samples"] != 2) work[row["kernel"]] = row["work"];
  }
  must("vbake demo -o car.glb --triangles 2000");
  CHECK(work["bake"] ==
        near(Json::parse(
                 must("vbake bake car.glb -o car.h5 --samples 4 --device cpu --json").out)["rays"],
             work["bake"] / 100));
  CHECK(work["trace"] < work["bake"]);
  CHECK(work["traverse"] == work["embree"]);
  CHECK(std::ranges::count(read("a.csv"), '\n') == 19);
  CHECK(has(must("xmllint --xpath 'count(//*[local-name()=\"circle\"])' a.svg").out, "18"));
}

TEST_CASE("a bench file keeps a device's counters, and may be from before there were any") {
  Bench bench = parse_bench(bench_with({1, 1, 1}, "2026-01-02"));
  bench.measurements[0].counters = {0.5, 2, 10, 20, 3, 40, 5};
  Json json = Json::parse(bench_as_json(bench));
  CHECK(parse_bench(json.dump()).measurements[0].counters.bytes_from_device == 20);
  for (const char* key : {"host_seconds", "kernel_seconds", "bytes_to_device", "bytes_from_device",
                          "blocking_calls", "launches", "waves"})
    CHECK(json["cases"][0].erase(key) == 1);
  CHECK(parse_bench(json.dump()).measurements[0].counters.waves == 0);
}

TEST_CASE_METHOD(Sandbox, "bench fails a slow-down beyond the noise and plots a trend") {
  write("old.json", bench_with({2, 2.1, 1.9, 2, 5}, "2026-01-02"));
  write("older.json", bench_with({9, 9, 9}, "<b>&"));
  write("oldest.json", bench_with({9, 9, 9}, "2026-01-01"));
  const Json row = Json::parse(must("vbake bench --from old.json --json").out)["cases"][1];
  CHECK(row["median"] == 2);
  CHECK(row["spread"] == near(0.148, 0.001));
  CHECK(row["per_second"] == 6);
  CHECK(row["speed_up"] == 3);
  CHECK(row["efficiency"] == 0.75);
  const auto status_with = [&](const std::vector<double>& seconds) {
    write("new.json", bench_with(seconds, "2026-01-03"));
    return run("vbake bench --from new.json --against old.json --against oldest.json").status;
  };
  CHECK(status_with({2.6, 2.65, 2.55}) == 1);
  CHECK(status_with({2.1, 2.15, 2.1}) == 0);
  CHECK(status_with({1.95, 3, 3, 3, 3}) == 0);
  CHECK(status_with({7, 12, 20}) == 1);
  CHECK(status_with({1, 1, 1}) == 0);
  CHECK(status_with({9}) == 2);
  must("vbake bench --from old.json --against older.json --against oldest.json -o trend.svg");
  CHECK(has(must("xmllint --xpath 'count(//*[local-name()=\"circle\"])' trend.svg").out, "8"));
  check_refused("vbake bench --against trend.svg", {"trend.svg", "not JSON"});
  check_refused("vbake bench --threads 0", {"--threads"});
}

}  // namespace vbake::test
