#include "tests/support/farm.h"

namespace vbake::test {

TEST_CASE_METHOD(Farm, "local workers give the same bits in processes of their own") {
  const Json report = bake("-o out.h5 --executor local --jobs 3 --shards 5 --trace trace.json");
  check_undisturbed("out.h5");
  CHECK(report["tasks_run"] == 2 + 3 * 5);
  CHECK(report["rays"] == json("vbake info undisturbed.h5 --json")["provenance"]["rays"]);

  std::set<int> processes;
  std::map<std::string, std::set<std::string>> names;
  const Json trace = Json::parse(read("trace.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    processes.insert(event["pid"].get<int>());
    names[event["cat"]].insert(event["name"].get<std::string>());
    CHECK(event["ts"] >= 0);
    if (event["name"] == "build tree") names["trees"].insert(event["pid"].dump());
  }
  CHECK(processes.size() == 3 + 1);
  CHECK(names["task"].size() == 17 + 2);
  CHECK(names["io"].contains("write links1"));
  CHECK(names["trees"].size() == 3);  // at this instruction set, Embree's BVH is not stored

  const Json& path = report["critical_path"];
  CHECK(path["steps"].front()["task"] == "load");
  CHECK(path["steps"].back()["task"] == "write");
  CHECK(path["steps"].size() >= 7);
  CHECK(path["io"] > 0);
  CHECK(path["wait"] > 0);
  CHECK(path["compute"].get<double>() + path["io"].get<double>() + path["wait"].get<double>() <=
        report["seconds"].get<double>());
}

TEST_CASE_METHOD(Farm, "local workers end a long bake with small shards of the same bits") {
  const std::string line = "vbake bake car.glb --samples 4096 --device cpu --json --bounces 1 ";
  must(line + "-o inline.h5");
  const std::string local = line + "-o out.h5 --work work --executor local --jobs 2 ";
  CHECK(json(local)["tasks_run"] == 2 + 2 * 6);
  CHECK(same_bits(read_result(*this / "inline.h5").data, read_result(*this / "out.h5").data));

  // Six equal shards have the same names, and other blocks.
  must("rm work/*/consolidate-*");
  CHECK(json(local + "--shards 6")["tasks_run"] == 1 + 2 * 6);
  CHECK(same_bits(read_result(*this / "inline.h5").data, read_result(*this / "out.h5").data));
}

TEST_CASE_METHOD(Farm, "a local worker that is killed in its second task costs that task alone") {
  const Json report = json(
      "(timeout 60 sh -c 'until cat work/jobs/*/trace-0000*.log; do :; done'; "
      "kill -9 $(sed -n 's/.* as process //p' work/jobs/*/trace-0000*.log)) >/dev/null 2>&1 & "
      "vbake bake car.glb -o out.h5 --samples 2048 --bounces 0 --device cpu --json --work work "
      "--executor local --jobs 1");
  CHECK(report["retries"] == 1);
  CHECK(must("cat work/jobs/*/setup*.log | grep -c started").out == "1\n");
}

TEST_CASE_METHOD(Farm, "a worker's timeline has its device's kernels") {
  must(
      "vbake bake car.glb -o out.h5 --samples 2 --bounces 0 --device opencl --executor local "
      "--trace trace.json");
  CHECK(has(read("trace.json"), R"("name":"trace_solid")"));
}

TEST_CASE_METHOD(Farm, "Ninja runs a plan without the asset and then has nothing to do") {
  const std::string lights = " --ground --sun 1,2,3 --blocker \"$SOURCE/data/overhang.gltf\"";
  const std::string outputs =
      R"(-o "$to.h5" -o "$to.glb" -o "$to.png" --ground-shadow "$to-shadow.png" --color ao)";
  must("to=direct; " + kBake + outputs + lights);
  must("to=" + kAwkward + "; vbake plan car.glb" + kFlags + outputs + lights +
       " --shards 3 --plan build.ninja --work \"$to\" && rm car.glb && ninja -j3 && "
       "cp \"$to.h5\" out.h5 && for end in .glb .png -shadow.png; do cmp \"$to$end\" direct$end || "
       "exit; done");
  const Result direct = read_result(*this / "direct.h5");
  const Result planned = read_result(*this / "out.h5");
  CHECK(same_bits(direct.data, planned.data));
  CHECK(direct.header.settings == planned.header.settings);
  CHECK(has(must("ninja").out, "no work to do"));
  CHECK(
      json("vbake status --json --trace trace.json " + kAwkward)["critical_path"]["steps"].size() >=
      6);
}

TEST_CASE_METHOD(Farm, "a JSON plan can be run in any order that its dependencies allow") {
  const std::string plan = "vbake plan car.glb -o out.h5 --work work --shards 2" + kFlags;
  Json tasks = json(plan)["tasks"];
  CHECK(tasks.size() == 3 + 3 * 2);
  CHECK(tasks.back()["outputs"].back() == canonical_name(*this / "out.h5").string());
  for (std::set<std::string> done; done.size() < tasks.size();) {
    const auto task = std::find_if(tasks.rbegin(), tasks.rend(), [&](const Json& t) {
      return !done.contains(t["name"]) &&
             std::all_of(t["dependencies"].begin(), t["dependencies"].end(),
                         [&](const Json& name) { return done.contains(name); });
    });
    REQUIRE(task != tasks.rend());
    for (const Json& input : (*task)["inputs"]) CHECK(is_present(input.get<std::string>()));
    must(to_shell_line((*task)["argv"].get<Argv>()));
    for (const Json& output : (*task)["outputs"]) CHECK(is_present(output.get<std::string>()));
    done.insert((*task)["name"].get<std::string>());
  }
  check_undisturbed("out.h5");
  CHECK(json(plan)["tasks"].size() == 1);  // the outputs are always written
}

TEST_CASE_METHOD(Farm, "a worker may mount the work folder elsewhere but not be another version") {
  must("vbake plan car.glb -o out.h5 --work work --plan plan.json && mv work mounted");
  const std::string task = "vbake task mounted/jobs/* setup-0000-of-0001 --json";
  SECTION("the same version") {
    CHECK(json(task)["reused"] == false);
    CHECK(json(task)["reused"] == true);
    check_refused("vbake task mounted/jobs/* paint", {"no task paint"});
  }
  SECTION("another") {
    must(R"(sed -i 's/\(s method": "\)/\1x/' mounted/jobs/*/job.json)");
    const Ran ran = run(task);
    CHECK(ran.status == 3);
    CHECK(has(ran.err, "another version"));
    CHECK(!files("mounted").contains("setup-0000-of-0001.h5"));
  }
  SECTION("a damaged spec") {
    must("printf x >> $(echo mounted/jobs/*/spec.msgpack)");
    CHECK(has(run(task).err, "damaged"));
  }
}

TEST_CASE_METHOD(Farm, "a worker that lacks the planned device exits 3") {
  const std::string fit = GENERATE("area", "surface");
  must(
      "vbake plan car.glb -o out.h5 --work work --plan plan.json --device cuda:99 --shards 1 "
      "--fit " +
      fit);
  CHECK(Json::parse(read("plan.json"))["tasks"][0]["uses_device"] == (fit == "surface"));
  if (fit == "area") must("vbake task work/jobs/* setup-0000-of-0001");
  const Ran ran = run("vbake task work/jobs/* " + std::string(fit == "area" ? "trace" : "setup") +
                      "-0000-of-0001");
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "cuda"));
}

TEST_CASE_METHOD(Farm, "flags that a farm cannot honour are refused") {
  check_refused(kBake + "-o out.h5 --executor slurm", {"--work"});
  check_refused(kBake + "-o out.h5 --detach", {"--executor slurm"});
  check_refused(kBake + "-o out.h5 --trace absent/trace.json", {"absent/trace.json"});
  check_refused("vbake plan car.glb -o out.h5 --work work --plan plan.xml", {".ninja"});
  check_refused("vbake status .", {"work folder"});
}

}  // namespace vbake::test
