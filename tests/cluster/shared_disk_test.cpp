#include "tests/support/farm.h"

namespace vbake::test {
namespace {

class OnNfs : public Farm {
 public:
  OnNfs() { must("mkdir nfs"); }

  void check_that_nfs_misbehaved() const {
    for (const char* letter : {"h", "p", "d"}) CHECK(has(read("nfs.log"), letter));
  }

  size_t count_starts() const {
    return std::stoul(must("cat nfs/jobs/*/*.log | grep -c started").out);
  }
};

}  // namespace

TEST_CASE_METHOD(OnNfs, "hidden and stale files neither fail a task nor repeat one") {
  const Json report =
      json(kOnNfs + kBake + "-o out.h5 --json --work nfs --executor local --shards 3");
  check_undisturbed("out.h5");
  CHECK(report["retries"] == 0);
  CHECK(count_starts() == report["tasks_run"]);
  CHECK(report["rays"] == json("vbake info undisturbed.h5 --json")["provenance"]["rays"]);
  check_that_nfs_misbehaved();
}

TEST_CASE_METHOD(OnNfs, "a plan's tasks wait for files that a shared disk hides") {
  must(kOnNfs + "vbake plan car.glb -o out.h5 --work nfs --shards 2 --plan build.ninja" + kFlags +
       "&& " + kOnNfs + "ninja");
  check_undisturbed("out.h5");
  check_that_nfs_misbehaved();
}

TEST_CASE_METHOD(OnNfs, "a batch with a sharded asset runs each task once on a shared disk") {
  write("cars.toml", "output = 'out.h5'\n[[asset]]\ninput = 'car.glb'\n");
  const Json report = json(kOnNfs + "vbake batch cars.toml --json --work nfs --executor local " +
                           "--shard-above 1e-6 --shards 2" + kFlags);
  check_undisturbed("out.h5");
  CHECK(count_starts() == report["tasks_run"]);
}

TEST_CASE_METHOD(OnNfs, "a file that is really lost from a shared disk is made again in the end") {
  write_worker("case $3 in bounce1*) once loss && rm nfs/*/trace-*.h5; esac");
  const Json report = json(
      kOnNfs + kBake + "-o out.h5 --json --work nfs --executor local --shards 1 --worker ./worker");
  check_undisturbed("out.h5");
  CHECK(report["retries"] == 2);
  CHECK(has(report["notes"].back(), "trace-0000-of-0001.h5 is missing"));
}

TEST_CASE_METHOD(OnNfs, "only one task waits for a file that is really lost") {
  write_worker("case $3 in bounce1*) once loss && rm nfs/*/trace-0001-*.h5; esac");
  must(kOnNfs + kBake +
       "-o out.h5 --work nfs --executor local --jobs 1 --shards 3 --worker ./worker");
  check_undisturbed("out.h5");
  CHECK(must("cat nfs/jobs/*/*.log | grep -c 'waited in vain'").out == "1\n");
  CHECK(must("find nfs -name '*.lost'").out.empty());
}

}  // namespace vbake::test
