#include <fmt/core.h>
#include <sys/inotify.h>

#include <random>

#include "io/descriptor.h"
#include "tests/support/farm.h"

namespace vbake::test {
namespace {

const std::string kLocalBake =
    Farm::kBake + "-o out.h5 --work work --executor local --jobs 2 --shards 3 ";

// Shell commands that each remove or damage the file $f.
const std::vector<std::string> kDamageCommands{R"(rm "$f")", R"(truncate -s -1000 "$f")",
                                               R"(: > "$f")",
                                               R"(/usr/bin/python3 -c 'import sys
b = bytearray(open(sys.argv[1], "rb").read())
for i in range(len(b) // 8, len(b), 4099): b[i] ^= 4
open(sys.argv[1], "wb").write(b)' "$f")"};

}  // namespace

TEST_CASE_METHOD(Farm, "a worker that is killed at a random moment costs one task") {
  write_worker(R"sh(if once "$3"; then
    exec timeout -s KILL "0.0$(($(echo "$3" | cksum | cut -c1-5) % 90 + 10))" sh -c 'vbake "$@"; sleep 1' - "$@"
  fi)sh");
  const Json report = json(kLocalBake + "--worker ./worker --json");
  CHECK(report["tasks_run"] == 11);
  CHECK(report["retries"] <= 11);
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "a coordinator that is killed at a random moment loses no finished task") {
  const std::string bake =
      kLocalBake + GENERATE(as<std::string>(), "", "--executor inline --shards 40");
  std::mt19937 random(GENERATE(1U, 2U));
  for (int kill = 0; kill < 4; ++kill)
    run(fmt::format("timeout --foreground -s KILL 0.{:03} {}", 50 + random() % 300, bake));
  const size_t finished = std::stoul(must("ls work/*/[tb]*.h5 2>/dev/null | wc -l").out);
  CHECK(json(bake + " --json")["tasks_reused"] >= finished);
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "a pass file that is harmed in mid-bake is made again") {
  const std::string file = GENERATE(as<std::string>(), "setup", "trace-0000", "bounce1-0001");
  const std::string damage = GENERATE(from_range(kDamageCommands));
  CAPTURE(file, damage);
  write_worker(fmt::format(
      "case $3 in consolidate*) if once harm; then f=$(echo work/*/{}-*.h5); {}; fi; esac", file,
      damage));
  CHECK(json(kLocalBake + "--worker ./worker --json")["retries"] == 2);
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "a result that is harmed between bakes is made again") {
  must(kLocalBake);
  for (const std::string& damage : kDamageCommands) {
    must("f=$(echo work/*/consolidate-*.h5); " + damage);
    CHECK(json(kLocalBake + "--json")["tasks_run"] == 1);
    check_undisturbed("out.h5");
  }
}

TEST_CASE_METHOD(Farm, "under Ninja a harmed file fails one run and is made by the next") {
  must("vbake plan car.glb -o out.h5 --work work --shards 2 --plan build.ninja" + kFlags +
       "&& ninja trace && f=$(echo work/*/trace-0001-*.h5) && " + kDamageCommands.back());
  const Ran ran = run("ninja -j1");
  CHECK(ran.status != 0);
  CHECK(has(ran.out, "trace-0001-of-0002.h5"));
  CHECK(has(ran.out, "-of-0002.log"));
  must("ninja");
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "a task that always fails is tried a bounded number of times and named") {
  write_worker(
      "case $3 in bounce1-0001*) echo x >> tries; echo no licence >&2; kill -SEGV $$; esac");
  const Ran ran = run(kLocalBake + "--worker ./worker --retries 3");
  CAPTURE(ran.err);
  CHECK(ran.status == 3);
  CHECK(read("tries") == "x\nx\nx\nx\n");
  for (const char* words : {"task bounce1-0001-of-0003 failed 4 times", "signal 11", "no licence",
                            "bounce1-0001-of-0003.log"})
    CHECK(has(ran.err, words));

  const Json job = json("vbake status work --json")["jobs"][0];
  CHECK(job["state"] == "failed");
  std::map<std::string, int> states;
  for (const Json& task : job["tasks"]) ++states[task["state"]];
  CHECK(states == std::map<std::string, int>{{"done", 6}, {"failed", 1}, {"missing", 4}});
  const Json& failed = job["tasks"][5];
  CHECK(failed["host"] == host_name());
  CHECK(has(read(failed["log"].get<std::string>()), "no licence"));
  CHECK(has(must("vbake status work").out, "bounce1      2 done 1 failed"));

  CHECK(json(kLocalBake + "--json")["tasks_run"] == 5);
  check_undisturbed("out.h5");
  CHECK(json("vbake status work --json")["jobs"][0]["state"] == "done");
}

TEST_CASE_METHOD(Farm, "a worker's full disk exits 3 with the cause and the next run goes on") {
  write_worker("case $3 in trace*) ulimit -f 200; esac");
  const Ran ran = run(kLocalBake + "--worker ./worker");
  CAPTURE(ran.err);
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "too large"));
  CHECK(has(ran.err, "trace-0000-of-0003.log"));
  for (const std::string& name : files()) CHECK(!name.ends_with(".partial"));
  CHECK(json(kLocalBake + "--json")["tasks_reused"] == 1);
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "every task may run twice at once") {
  write_worker(R"(vbake "$@" & vbake "$@" && wait $!; exit)");
  CHECK(json(kLocalBake + "--worker ./worker --json")["retries"] == 0);
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(Farm, "bakes and gc may share a folder") {
  must(fmt::format(R"(mkdir -p work/jobs
    while [ ! -e stop ]; do vbake gc work --max-size 0 || touch gc-failed; done &
    {0} -o a.h5 --shards 3 & a=$!
    {0} -o b.h5 --shards 3 --executor local & b=$!
    {0} -o c.h5 --shards 2 & c=$!
    {0} -o other.h5 --seed 1 && wait $a && wait $b && wait $c
    status=$?; touch stop; wait; exit $status)",
                   kBake + "--work work"));
  for (const char* result : {"a.h5", "b.h5", "c.h5"}) check_undisturbed(result);
  CHECK(!files().contains("gc-failed"));
}

TEST_CASE_METHOD(Farm, "a job has its lease before the manifest that would let gc remove it") {
  const std::string command = GENERATE(as<std::string>(), "bake", "plan");
  const std::string run = "vbake " + command + " car.glb -o out.h5 --work work" + kFlags;
  must(run + "&& rm work/jobs/*/*");
  const Descriptor watcher(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const Path job = list_folder(*this / "work/jobs").at(0);
  REQUIRE(inotify_add_watch(watcher, job.c_str(), IN_CREATE | IN_MOVED_TO) >= 0);
  must(run);
  std::string events(1 << 16, '\0');
  REQUIRE(::read(watcher, events.data(), events.size()) > 0);
  REQUIRE(has(events, "job.json"));
  CHECK(events.find(command == "bake" ? ".lease" : "handed-over") < events.find("job.json"));
}

TEST_CASE_METHOD(Farm, "workers stop when their coordinator does") {
  const std::string signal = GENERATE(as<std::string>(), "TERM", "KILL");
  write_worker("case $3 in trace*) echo $$ >> workers; esac");
  must(kLocalBake +
       "--worker ./worker --samples 20000 & "
       "until [ -s workers ]; do sleep 0.05; done; kill -" +
       signal + R"( $!; wait
    for try in $(seq 300); do
      grep -qs '^State:.*[RSD] ' $(sed 's|.*|/proc/&/status|' workers) || exit 0; sleep 0.1
    done; exit 1)");
  CHECK(!files().contains("trace-0000-of-0003.h5"));
}

TEST_CASE_METHOD(Farm, "paths may hold spaces and quotes and dollars and per cent signs") {
  must("d=" + kAwkward + R"(; mkdir "$d"; cp car.glb "$d/$d.glb"
    vbake bake "$d/$d.glb" -o "$d/$d.h5" --work "$d/$d" --trace "$d/$d.json" --executor local)" +
       kFlags +
       R"(&& cp "$d/$d.h5" out.h5 && vbake status "$d/$d" && vbake gc "$d/$d" --max-age 1d)");
  check_undisturbed("out.h5");
}

}  // namespace vbake::test
