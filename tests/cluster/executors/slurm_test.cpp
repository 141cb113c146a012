#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cluster/executors/slurm.h"
#include "tests/support/farm.h"

namespace vbake::test {
namespace {

// A Farm with a Slurm cluster of its own, whose job arrays hold four tasks at most.
class SlurmFarm : public Farm {
 public:
  SlurmFarm(const SlurmFarm&) = delete;
  SlurmFarm& operator=(const SlurmFarm&) = delete;

  // `settings` are further lines for slurm.conf.
  explicit SlurmFarm(const std::string& settings = "")
      : is_up(geteuid() == 0 && run("PATH=$PATH:/usr/sbin command -v slurmctld").status == 0) {
    if (!is_up) {
      std::cout << "NOT_RUN: it needs root, and `scripts/install-packages slurm`\n";
      return;
    }

    setenv("SLURM_CONF", (*this / "slurm/slurm.conf").c_str(), 1);
    const Ran ran =
        run(kScript + " start \"$PWD/slurm\" '" + settings + "' || { tail slurm/*.log; exit 1; }");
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

  // Runs `bake` until it has printed `words`, then `remedy`, and then waits for it to end well.
  void remedy_once_said(const std::string& bake, const std::string& words,
                        const std::string& remedy) const {
    must(bake + " 2>err & until grep -q '" + words +
         "' err; do kill -0 $! || exit; sleep 0.1; done; " + remedy + "; wait $!");
  }

  // Puts a script before the real program of that name, which the script finds as $real.
  std::string wrap(const std::string& program, const std::string& script) const {
    write("bin/" + program, "#!/bin/sh\nreal=$(PATH=${PATH#*:} command -v " + program + ")\n" +
                                script + "\nexec $real \"$@\"\n");
    must("chmod +x bin/" + program);
    return "PATH=$PWD/bin:$PATH ";
  }

  // Slurm enforces this limit only with a database. The wrapper refuses in the words that it uses.
  std::string limit_submissions() const {
    return wrap("sbatch", R"sh(unset SQUEUE_PARTITION
      last=$(echo "$@" | sed 's/.*--array=0-\([0-9]*\).*/\1/')
      if [ $(($(squeue -h -r | wc -l) + last + 1)) -gt $LIMIT ]; then
        echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
        echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" >&2
        exit 1
      fi)sh");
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

TEST_CASE_METHOD(SlurmFarm, "a job that Slurm can never start exits 3 with Slurm's reason") {
  if (!is_up) return;
  must("scontrol update partitionname=night maxtime=5");
  for (const char* flag : {"", "--detach"}) {
    const Ran ran = run(kSlurmBake + "--work work --slurm-partition night --slurm-time 6 " + flag);
    CAPTURE(flag, ran.err);
    CHECK(ran.status == 3);
    CHECK(has(ran.err, "Slurm can never start it: PartitionTimeLimit"));
    wait_for_empty_queue();
  }
  CHECK(json("vbake gc work --max-size 0 --json")["bytes_in_use"] == 0);
}

TEST_CASE_METHOD(SlurmFarm, "a job that waits for an operator says why and then goes on") {
  if (!is_up) return;
  const std::string bake = kSlurmBake + "--work work --quiet ";
  must("scontrol update partitionname=day state=down");
  remedy_once_said(bake, "Slurm does not start setup: PartitionDown",
                   "scontrol update partitionname=day state=up");
  check_undisturbed("out.h5");

  must("rm out.h5 work/*/consolidate-*");
  remedy_once_said(bake + "--slurm-option=--hold", "JobHeldUser",
                   "scontrol release $(squeue -h -o %F)");
  check_undisturbed("out.h5");
}

TEST_CASE_METHOD(SlurmFarm,
                 "a job that an operator cancels before it starts is not submitted again") {
  if (!is_up) return;
  const Ran ran =
      run(kSlurmBake + "--work work --slurm-option=--hold & " +
          R"sh(until [ $(squeue -h | wc -l) = 5 ]; do sleep 0.1; done; scancel --me; wait $!)sh");
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "failed once: Slurm says CANCELLED"));
}

TEST_CASE_METHOD(SlurmFarm, "at a limit on submitted jobs the rest are submitted later") {
  if (!is_up) return;
  const std::string limited = limit_submissions();
  const Ran ran = must("LIMIT=3 " + limited + kSlurmBake + "--work work --shards 4 --json");
  check_undisturbed("out.h5");
  CHECK(has(ran.err, "QOSMaxSubmitJobPerUserLimit"));
  CHECK(Json::parse(ran.out)["retries"] == 0);
  CHECK(must("squeue -h -r -t all -o %T | uniq -c | xargs").out == "14 COMPLETED\n");

  must("rm out.h5; LIMIT=2 " + limited + kSlurmBake + "--work other --detach");
  wait_for_empty_queue();
  check_undisturbed("out.h5");
  CHECK(run("LIMIT=0 " + limited + kSlurmBake + "--work third").status == 3);
}

TEST_CASE_METHOD(SlurmFarm, "jobs that can never start do not wait for each other's places") {
  if (!is_up) return;
  must("scontrol update partitionname=day maxtime=5; cp car.glb a.glb; cp car.glb b.glb");
  write("cars.toml", "output = 'out/{name}.h5'\n[[asset]]\ninput = '*.glb'\n");
  const Ran ran = run("LIMIT=1 " + limit_submissions() +
                      "vbake batch cars.toml --executor slurm --work work --slurm-time 6 --json");
  CHECK(ran.status == 3);
  const Json assets = Json::parse(ran.out)["assets"];
  CHECK(assets.size() == 3);
  for (const Json& asset : assets) CHECK(has(asset["failure"], "PartitionTimeLimit"));
  wait_for_empty_queue();
}

TEST_CASE_METHOD(SlurmFarm, "a detach that fails says so and leaves an earlier one its lease") {
  if (!is_up) return;
  const std::string detach = kSlurmBake + "--work work --detach ";
  const std::string late = wrap("squeue", R"sh(
    until $real -h -t all -o %T | grep -q FAILED; do sleep 0.1; done)sh");
  const Ran ran = run(late + detach + "--worker /bin/false");
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "Slurm says FAILED (its log is "));
  wait_for_empty_queue();

  must(detach + "--slurm-option=--hold");
  CHECK(run(detach + "--slurm-partition absent").status == 3);
  must("vbake gc work --max-size 0; scontrol release $(squeue -h -o %F | paste -sd,)");
  wait_for_empty_queue();
  check_undisturbed("out.h5");
}

TEST_CASE("a pass that Slurm purges is neither waited for nor run again once cancelled") {
  const SlurmFarm farm("MinJobAge=1");
  if (!farm.is_up) return;
  // The trace is submitted only once Slurm has purged the setup.
  const std::string late = farm.wrap("sbatch", R"sh(unset SQUEUE_PARTITION
    case "$*" in *vbake-trace*)
      until [ -z "$(squeue -h -t all)" ]; do scontrol reconfigure; sleep 1; done
    esac)sh");
  farm.write_worker(R"sh(case $3 in trace*) unset SQUEUE_PARTITION SCANCEL_PARTITION
    until [ -n "$(squeue -h -n vbake-consolidate)" ]; do sleep 0.1; done
    scancel -n vbake-consolidate; sleep 2
    until [ -z "$(squeue -h -t all -n vbake-consolidate)" ]; do scontrol reconfigure; sleep 1; done
  esac)sh");
  const Ran ran = farm.run(late + SlurmFarm::kSlurmBake + "--work work --worker ./worker");
  CAPTURE(ran.err);
  CHECK(ran.status == 3);
  CHECK(has(ran.err, "task consolidate-0000-of-0001 failed once: Slurm says CANCELLED"));
}

TEST_CASE("a task that Slurm has forgotten is judged by its file") {
  const SlurmFarm farm("MinJobAge=1");
  if (!farm.is_up) return;
  // squeue answers only once Slurm has purged every job.
  const std::string late = farm.wrap("squeue", R"sh(until [ -z "$($real -h -t all)" ]; do
      scontrol reconfigure; sleep 1; done)sh");
  farm.write_worker("case $3 in consolidate*) once crash && kill -KILL $$; esac");
  const Json report =
      farm.json(late + SlurmFarm::kSlurmBake + "--work work --json --worker ./worker");
  farm.check_undisturbed("out.h5");
  CHECK(report["retries"] == 1);
  CHECK(has(farm.must("cat work/jobs/*/consolidate-*.log").out, "left Slurm's queue"));
}

TEST_CASE_METHOD(SlurmFarm, "on a shared disk that hides files Slurm runs each task once") {
  if (!is_up) return;
  must("mkdir nfs; " + kOnNfs + kSlurmBake + "--work nfs --shards 2");
  check_undisturbed("out.h5");
  CHECK(must("squeue -h -r -t all -o %T | uniq -c | xargs").out == "8 COMPLETED\n");
  CHECK(has(read("nfs.log"), "h"));
}

TEST_CASE("Slurm's reasons are lasting only where the job asks for too much") {
  using enum SlurmHindrance;
  for (const char* reason :
       {"QOSMaxWallDurationPerJobLimit", "AssocMaxGRESPerNode", "QOSMinMemory"})
    CHECK(judge_reason(reason) == kLasting);
  for (const char* reason :
       {"QOSMaxCpuPerUserLimit", "AssocMaxJobsLimit", "QOSGrpMemLimit", "JobHeldAdmin",
        "ReqNodeNotAvail, UnavailableNodes:n[1-4]", "AReasonOfALaterSlurm"})
    CHECK(judge_reason(reason) == kPassing);
  CHECK(judge_reason("Priority") == kNone);
  CHECK(SlurmState{"PENDING", "", "day,night", "PartitionTimeLimit"}.hindrance() == kPassing);
}

TEST_CASE_METHOD(SlurmFarm, "Slurm runs a batch with whole and sharded assets") {
  if (!is_up) return;
  must("vbake demo -o long.glb --triangles 30000");
  write("cars.toml", "output = 'out/{name}.h5'\n[[asset]]\ninput = '*.glb'\n");
  const Json report = json(
      "vbake batch cars.toml --executor slurm --work work --json "
      "--shard-above 0.06 --shards 2" +
      kFlags);
  CHECK(report["baked"] == 2);
  CHECK(report["tasks_run"] == 2 + 3 + 3 * 2);
  CHECK(files("out") == std::set<std::string>{"car.h5", "long.h5"});
  check_undisturbed("out/car.h5");
}

}  // namespace vbake::test
