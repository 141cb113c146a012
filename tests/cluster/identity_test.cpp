#include <fmt/core.h>

#include <random>

#include "bake/passes/pass_file.h"
#include "tests/support/farm.h"

namespace vbake::test {
namespace {

namespace fs = std::filesystem;

const std::string kShardedBake = Farm::kBake + "--json -o out.h5 --shards 3 --work work ";

std::vector<Path> list_pass_files(const Path& work) {
  std::set<Path> files;
  for (const auto& entry : fs::recursive_directory_iterator(work)) {
    if (entry.path().extension() == ".h5") files.insert(entry);
  }
  return {files.begin(), files.end()};
}

Path find_pass_file(const Path& work, const std::string& start) {
  for (const Path& file : list_pass_files(work)) {
    if (file.filename().string().starts_with(start)) return file;
  }
  throw std::runtime_error("no file begins with " + start);
}

}  // namespace

TEST_CASE_METHOD(Farm, "a file in another's place is made again with a note") {
  must(kShardedBake + "&& " + kBake + "-o other.h5 --shards 3 --work other --seed 1");
  const std::vector<Path> own = list_pass_files(*this / "work");
  std::vector<Path> sources = list_pass_files(*this / "other");
  sources.insert(sources.end(), own.begin(), own.end());
  sources.insert(sources.end(), {*this / "other.h5", VBAKE_SOURCE_DIR "/data/overhang-v1.h5"});
  const Path result = find_pass_file(*this / "work", "consolidate");
  std::mt19937 random(1);
  for (const Path& file : own) {
    const Path same_name = find_pass_file(*this / "other", file.filename());
    for (const Path& source : {same_name, sources[random() % sources.size()]}) {
      // Setup does not depend on the seed, so the other bake's is the right one.
      if (identity_of_file(source) == identity_of_file(file)) continue;
      CAPTURE(file, source);
      fs::copy_file(source, file, fs::copy_options::overwrite_existing);
      if (file != result) fs::remove(result);
      const Json report = json(kShardedBake);
      check_undisturbed("out.h5");
      CHECK(report["tasks_run"] == (file != result ? 2 : 1));
      CHECK(has(report["notes"].back(), file.filename()));
      CHECK(has(report["notes"].back(), "so it is made again"));
    }
  }
}

TEST_CASE_METHOD(Farm,
                 "files that are swapped in mid-bake are caught by the task that reads them") {
  const auto [pass, reader] = GENERATE(table<std::string, std::string>(
      {{"trace", "bounce1-0000"}, {"bounce1", "bounce2-0002"}, {"bounce2", "consolidate"}}));
  write_worker(fmt::format(R"(case $3 in {1}*) if once swap; then
      a=$(echo work/*/{0}-0000-*.h5) b=$(echo work/*/{0}-0001-*.h5); mv $a x; mv $b $a; mv x $b
    fi; esac)",
                           pass, reader));
  const Json report = json(kShardedBake + "--executor local --jobs 1 --worker ./worker");
  check_undisturbed("out.h5");
  CHECK(has(report["notes"].dump(), pass + "-0000-of-0003.h5 is another task's file"));
}

TEST_CASE_METHOD(Farm, "a cull and a planned job's source are made again if they are another's") {
  const std::string cull = "vbake cull car.glb --json --work work --shards 2 --orbit 6 -o ";
  must(cull + "a.json");
  const Json report = json(
      "rm work/*/collate-*; cp work/*/cull-0000-* $(echo work/*/cull-0001-*); " + cull + "b.json");
  CHECK(has(report["notes"].back(), "another task's file"));
  CHECK(read("a.json") == read("b.json"));

  const std::string plan = "vbake plan car.glb -o out.h5 --work farm --plan build.ninja" + kFlags;
  must(plan + "&& cp farm/*/scene-* $(echo farm/*/source-*)");
  CHECK(has(run("ninja").out, "source-0000-of-0001.h5 is another task's file"));
  must(plan + "&& ninja");
  check_undisturbed("out.h5");
}

TEST_CASE("a file is refused once the setup that it was made from is replaced by another") {
  const Sandbox sandbox;
  const Path setup = sandbox / "a/setup-0000-of-0001.h5";
  const Path trace = sandbox / "b/trace-0000-of-0001.h5";
  const Origin first{identity_of_file(setup), "first"};
  const Origin second{identity_of_file(setup), "second"};
  PassWriter(setup, first).commit();
  PassWriter(trace, first).commit();
  CHECK(is_intact_pass_file(trace));
  fs::remove(setup);
  CHECK(is_intact_pass_file(trace));
  PassWriter(setup, second).commit();
  CHECK(is_intact_pass_file(setup));
  CHECK(has(find_fault(trace).value_or(""), "has since been replaced"));
  CHECK_THROWS_AS(PassReader(trace, second), LostFile);
}

TEST_CASE("every byte of a pass file that matters is checked, also where single rows are read") {
  const Sandbox sandbox;
  const Path path = sandbox / "key/trace-0000-of-0001.h5";
  std::vector<uint32_t> values(40);
  std::iota(values.begin(), values.end(), 1000);
  PassWriter writer(path);
  writer.add("rows", 7, values, 4);
  writer.commit();
  const Bytes sound = read_file(path);
  const std::vector<uint32_t> wanted{1008, 1009, 1010, 1011, 1036, 1037, 1038, 1039};
  size_t refused = 0;
  for (size_t at = 0; at <= sound.size(); ++at) {
    Bytes bytes = sound;
    if (at < bytes.size()) bytes[at] ^= 0x10;
    write_file(path, bytes);
    try {
      std::vector<uint32_t> rows(wanted.size());
      const PassReader file(path);
      file.read_rows("rows", 7, std::array{2U, 9U}, std::as_writable_bytes(std::span(rows)));
      REQUIRE(rows == wanted);
      const std::vector<uint32_t> all = file.read<uint32_t>("rows", 7);
      REQUIRE(all == values);
    } catch (const LostFile&) {
      REQUIRE(at < sound.size());
      ++refused;
    }
  }
  CHECK(refused > sizeof(uint32_t) * values.size());
}

}  // namespace vbake::test
