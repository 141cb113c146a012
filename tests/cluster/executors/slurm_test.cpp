#include <unistd.h>

#include <csignal>
#include <iostream>

#include "tests/support/farm.h"

namespace vbake::test {
namespace {

// A Farm with a Slurm cluster of its own, whose job arrays hold four tasks at most.
class SlurmFarm : public Farm {
 public:
  SlurmFarm(const SlurmFarm&) = delete;
  SlurmFarm& operator=(const SlurmFarm&) = delete;

  SlurmFarm()
      : is_up(geteuid() == 0 && run("PATH=$PATH:/usr/sbin command -v slurmctld").status == 0) {
    if (!is_up) {
      std::cout << "NOT_RUN: it needs root, and `scripts/install-packages slurm`\n";
      return;
    }

    setenv("SLURM_CONF", (*this / "slurm/slurm.conf").c_str(), 1);
    const Ran ran = run(kScript + " start \"$PWD/slurm\" || { tail slurm/*.log; exit 1; }");
    if (ran.status != 0) stop();
    CAPTURE(ran.out, ran.err);
    REQUIRE(ran.status == 0);
  }

  ~SlurmFarm() {
    if (is_up) stop();
  }

  void wait_for_empty_queue() const {
    must(R"sh(for try in $(seq 600); do [ -z "$(squeue -h)" ] && exit; sleep 0.2; done; exit 1)sh");
  }

  static inline const std::string kSlurmBake =
      "env SQUEUE_PARTITION=other SCANCEL_PARTITION=other " + kBake + "--executor slurm -o out.h5 ";
  const bool is_up;

 private:
  void stop() const { run(kScript + " stop \"$PWD/slurm\""); }

  static inline const std::string kScript = "\"$SOURCE/tests/support/slurm-cluster\"";
};

}  // namespace

TEST_CASE_METHOD(SlurmFarm, "Slurm runs a bake as split arrays with the options passed through") {
  if (!is_up) return;
  const Json report = json(
      kSlurmBake +
      "--json --shards 6 --slurm-partition night --slurm-account cars "
      "--slurm-time 7 --slurm-memory 300M --slurm-cpus 1 --slurm-option=--comment=hello --work " +
      kAwkward);
  check_undisturbed("out.h5");
  CHECK(report["tasks_run"] == 2 + 3 * 6);
  CHECK(report["retries"] == 0);
  CHECK(report["rays"] > 0);
  CHECK(must("squeue -h -r -t all -o '%P %a %l %m %C %k %T' | uniq -c | xargs").out ==
        "20 night cars 7:00 300M 1 hello COMPLETED\n");
  CHECK(must("squeue -h -r -t all -n vbake-trace -o %F | sort -u | wc -l").out == "2\n");
  CHECK(must("squeue -h -r -t all -o %N | sort -u | xargs").out == "n1 n2 n3 n4\n");

  // This cluster has no GPU, so sbatch refuses the trace stage, and the stage submitted before it
  // is cancelled.
  const Ran ran = run(kSlurmBake + "--work work --slurm-gpus 1 --slurm-option=--hold");
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "gres"));
  wait_for_empty_queue();
}

TEST_CASE_METHOD(SlurmFarm,
                 "a detached bake retries and writes its outputs without a coordinator") {
  if (!is_up) return;
  write_worker("case $3 in trace-0001*) once crash && kill -KILL $$; esac");
  CHECK(json(kSlurmBake + "--work work --shards 2 --detach --json --worker ./worker")["slurm_jobs"]
            .size() == 6);
  must("rm car.glb");
  wait_for_empty_queue();
  check_undisturbed("out.h5");
  CHECK(json("vbake status work --json")["jobs"][0]["state"] == "done");
}

TEST_CASE_METHOD(SlurmFarm, "a bake outlives a Slurm node that is lost in mid-pass") {
  if (!is_up) return;
  write_worker(R"(case $3 in trace-0001*) if once loss; then
    kill -KILL $(cat slurm/$SLURMD_NODENAME.pid); rm slurm/$SLURMD_NODENAME.pid
    scontrol update nodename=$SLURMD_NODENAME state=down reason=lost; kill -KILL $$
  fi; esac)");
  CHECK(json(kSlurmBake + "--work work --shards 4 --json --worker ./worker")["retries"] == 1);
  check_undisturbed("out.h5");
  CHECK(has(must("cat work/jobs/*/trace-0001-*.log").out, "NODE_FAIL"));
}

TEST_CASE_METHOD(SlurmFarm, "Ctrl-C or a task that keeps failing leaves no job in Slurm") {
  if (!is_up) return;
  write_worker("case $3 in trace*) touch started; exec sleep 600; esac");
  // vbake runs in the foreground, since a job that sh starts with & ignores SIGINT.
  CHECK(run("(until [ -e started ]; do sleep 0.1; done; kill -INT $$) & exec " + kSlurmBake +
            "--work work --worker ./worker")
            .status == 128 + SIGINT);
  wait_for_empty_queue();

  write_worker("case $3 in trace*) exit 1; esac");
  const Ran ran = run(kSlurmBake + "--work work --worker ./worker --retries 1");
  CAPTURE(ran.err);
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "task trace-0000-of-0001 failed 2 times, last on n"));
  CHECK(has(ran.err, "trace-0000-of-0001.log"));
  wait_for_empty_queue();
}

TEST_CASE_METHOD(SlurmFarm, "Slurm runs a batch with whole and sharded assets") {
  if (!is_up) return;
  must("vbake demo -o long.glb --triangles 30000");
  write("cars.toml", "output = 'out/{name}.h5'\n[[asset]]\ninput = '*.glb'\n");
  const Json report = json(
      "vbake batch cars.toml --executor slurm --work work --json "
      "--shard-above 0.2 --shards 2" +
      kFlags);
  CHECK(report["baked"] == 2);
  CHECK(report["tasks_run"] == 2 + 3 + 3 * 2);
  CHECK(files("out") == std::set<std::string>{"car.h5", "long.h5"});
  check_undisturbed("out/car.h5");
}

}  // namespace vbake::test
