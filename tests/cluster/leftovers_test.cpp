#include <fmt/core.h>

#include "cluster/lease.h"
#include "io/temporary.h"
#include "tests/support/farm.h"

namespace vbake::test {
namespace {

class Killed : public Farm {
 public:
  // Kills a long bake and its workers, once it is writing a file that `find` matches.
  void kill_in_trace(const std::string& flags) const {
    must("mkdir -p tmp; TMPDIR=$PWD/tmp setsid " + kLongBake + flags + R"sh( & pid=$!
      until grep -qsr --include='trace*.log' started . && [ -n "$(find . -name '*.partial')" ]; do
        sleep 0.02; done
      kill -KILL -$pid; wait
      while ps -o stat= -g $pid | grep -qv Z; do sleep 0.02; done)sh");
    REQUIRE(count_leftovers() >= 2);
  }

  size_t count_leftovers() const {
    return static_cast<size_t>(
        std::ranges::count_if(std::filesystem::recursive_directory_iterator(*this / ""),
                              [](const Path& path) { return is_temporary(path); }));
  }

  static inline const std::string kLongBake = kBake + "-o out.h5 --samples 1500 ";
};

}  // namespace

TEST_CASE_METHOD(Killed, "the next run clears what a killed one has left") {
  const std::string flags = GENERATE("--work work", "--scratch tmp");
  kill_in_trace(flags);
  must("TMPDIR=$PWD/tmp " + kLongBake + flags);
  CHECK(count_leftovers() == 0);
}

TEST_CASE_METHOD(Killed, "gc clears what a killed run has left and does not spare its files") {
  kill_in_trace("--work work");
  const size_t left = count_leftovers();
  must("vbake gc work --max-age 1d --dry-run");
  CHECK(count_leftovers() == left);
  const Json report = json("vbake gc work --max-age 1d --json");
  CHECK(count_leftovers() == 0);
  CHECK(report["bytes_in_use"] == 0);
  CHECK(report["folders_removed"] == 0);
}

TEST_CASE_METHOD(Farm, "another host's temporary file stays until its heartbeat has stopped") {
  const std::string live = ".vbake-0123456789ab-1-00000000.partial";
  const std::string dead = ".vbake-0123456789ab-2-00000000.partial";
  const StagedFile own(*this / "own");
  write_file(own.path(), {});
  must(fmt::format(
      "touch -d '4 minutes ago' {}; touch -d '6 minutes ago' {} .vbake-notes.partial {}", live,
      dead, own.path().string()));
  must(kBake + "-o out.h5");
  CHECK(!files().contains(dead));
  for (const std::string& name : {live, own.path().filename().string(), {".vbake-notes.partial"}})
    CHECK(files().contains(name));
}

TEST_CASE_METHOD(Farm, "another host's temporary folder outlasts a pause of its heartbeat") {
  must(
      "mkdir disk; cd disk; for name in 1 2; do mkdir vbake-0123456789ab-$name-00000000.tmp; done; "
      "touch -d '2 hours ago' *-1-*; touch -d '2 days ago' *-2-*");
  must(kBake + "-o out.h5 --scratch disk");
  CHECK(must("ls disk").out == "vbake-0123456789ab-1-00000000.tmp\n");
}

TEST_CASE("a lease that was removed from a live process comes back") {
  const Sandbox sandbox;
  const Lease lease(sandbox / "");
  sandbox.must("rm *.lease; for try in $(seq 600); do ls *.lease && exit; sleep 0.2; done; exit 1");
  CHECK(is_leased(sandbox / ""));
}

TEST_CASE_METHOD(Farm, "gc removes nothing where it cannot tell which jobs are live") {
  must(kBake + "-o out.h5 --work work; rm -r work/jobs; touch work/jobs");
  const std::set<std::string> before = files("work");
  CHECK(has(run("vbake gc work --max-size 0").err, "jobs: cannot list"));
  CHECK(files("work") == before);
}

TEST_CASE("gc succeeds on an empty folder but not on a missing one") {
  const Sandbox sandbox;
  CHECK(has(sandbox.must("mkdir work; vbake gc work --max-size 0").err, "removed 0.0 MiB"));
  sandbox.check_refused("vbake gc absent --max-size 0", {"absent"});
}

// Past a limit on the size of files, writes fail as they do on a full disk.
TEST_CASE_METHOD(Farm, "a write that fails names the user's file or folder") {
  const auto [command, name] = GENERATE(table<std::string, std::string>(
      {{kBake + "-o out.h5", "error: out.h5: "},
       {kBake + "-o out.glb", "error: out.glb: "},
       {kBake + "-o out.h5 --work work", "/work/"},
       {kBake + "-o out.h5 --scratch disk", "/disk: "},
       {kBake + "-o out.h5 --executor local", "/tmp: "},
       {"vbake export undisturbed.h5 -o out.ply", "error: out.ply: "},
       {"vbake report undisturbed.h5 -o out.html", "error: out.html: "}}));
  const Ran ran = run("mkdir tmp; ulimit -f 40; TMPDIR=$PWD/tmp " + command);
  CAPTURE(command, ran.err);
  CHECK(ran.status == 3);
  CHECK(has(ran.err, name));
  CHECK(has(ran.err, "too large"));
  CHECK(!has(ran.err, ".partial"));
  CHECK(!has(ran.err, ".tmp"));
}

}  // namespace vbake::test
