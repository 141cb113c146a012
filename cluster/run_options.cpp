#include "cluster/run_options.h"

#include <algorithm>
#include <cmath>

#include "bake/compare/digest.h"
#include "bake/parallel.h"
#include "bake/passes/devices.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr uint32_t kMaxShards = 9999;        // file names have four digits
constexpr uint32_t kMaxPlannedShards = 256;  // a plan lists every input of every task
constexpr uint32_t kMaxThreads = 1024;
constexpr uint32_t kMaxJobs = 100'000;
constexpr uint32_t kMaxRetries = 100;
constexpr uint32_t kDefaultLocalJobs = 4;  // each process holds the whole scene
// A farm's shard costs a few tenths of a second besides its work, and reads the whole scene. So
// only a long bake gets very many.
constexpr double kShortShardSeconds = 2;
constexpr double kMaxShortShards = 64;
constexpr double kLongShardSeconds = 30;
constexpr uint32_t kLocalShardRounds = 3;
// The least for a shard of consolidate, which takes about a second for 200,000.
constexpr size_t kVerticesPerFarmFit = 100'000;
constexpr size_t kVerticesPerLocalFit = 30'000;

void require_count(const char* flag, uint32_t count, uint32_t least, uint32_t most) {
  if (count < least || count > most)
    reject("{} must be from {} to {}, not {}", flag, least, most, count);
}

Path make_folder(const Path& folder, const char* purpose) {
  const std::error_code problem = try_to_create_folders(folder);
  if (problem == std::errc::no_space_on_device) fail_to_write(folder, problem);
  if (problem)
    reject("{}: cannot be the {} folder: {}", folder.string(), purpose, problem.message());
  require_writable(folder / "pass files");
  return canonical_name(folder);
}

}  // namespace

kernel::Isa RunOptions::chosen_isa() const {
  const bool x86 = kernel::best_isa() != kernel::Isa::kBaseline;
  return isa.value_or(is_for_farm() && x86 ? kernel::Isa::kAvx2 : kernel::best_isa());
}

// On a farm, `auto` follows --slurm-gpus: this machine's devices say nothing about the nodes'.
std::vector<std::string> RunOptions::chosen_devices() const {
  std::vector<std::string> names = devices.empty() ? std::vector<std::string>{"auto"} : devices;
  for (std::string& name : names) {
    if (name == "auto" && is_for_farm()) name = slurm.gpus.empty() ? "cpu" : "cuda";
  }
  return names;
}

uint32_t RunOptions::chosen_jobs() const {
  if (jobs > 0) return jobs;
  return threads > 0 ? std::max(processor_count() / threads, 1U)
                     : std::min(processor_count(), kDefaultLocalJobs);
}

uint32_t RunOptions::chosen_shards(double core_seconds) const {
  if (shards) return *shards;
  if (!is_for_farm()) return executor == Executor::kLocal ? std::min(chosen_jobs(), kMaxShards) : 1;
  const double cores = std::max({1.0, 1.0 * threads, std::strtod(slurm.cpus.c_str(), nullptr)});
  const double seconds = core_seconds / cores;
  const double count = std::max(std::min(seconds / kShortShardSeconds, kMaxShortShards),
                                seconds / kLongShardSeconds);
  return static_cast<uint32_t>(std::clamp(std::ceil(count), 1.0, 1.0 * kMaxPlannedShards));
}

uint32_t RunOptions::chosen_shard_rounds(double core_seconds) const {
  if (shards || executor != Executor::kLocal) return 1;
  const uint32_t workers = chosen_jobs();
  const bool pays = workers > 1 && core_seconds / workers >= kShortShardSeconds;
  return pays && workers * kLocalShardRounds <= kMaxShards ? kLocalShardRounds : 1;
}

// Without --threads, a lone local task has all processors, and shares them out better than shards
// can.
uint32_t RunOptions::chosen_consolidate_shards(size_t vertices) const {
  if (is_for_farm()) return static_cast<uint32_t>(vertices / kVerticesPerFarmFit);
  if (executor != Executor::kLocal || threads == 0) return 1;
  return std::min(static_cast<uint32_t>(vertices / kVerticesPerLocalFit), chosen_jobs());
}

void validate(const RunOptions& options) {
  std::ranges::for_each(options.devices, validate_device_name);
  require_count("--shards", options.shards.value_or(1), 1,
                options.executor == Executor::kPlan ? kMaxPlannedShards : kMaxShards);
  require_count("--threads", options.threads, 0, kMaxThreads);
  require_count("--jobs", options.jobs, 0, kMaxJobs);
  require_count("--retries", options.retries, 0, kMaxRetries);
  if (options.is_for_farm() && !options.work)
    reject("a farm needs --work, a folder that every node can write to");
  if (options.is_for_farm() && options.kernel_dir) reject("--kernel-dir is not for a farm");
  if (options.detach && options.executor != Executor::kSlurm)
    reject("--detach needs --executor slurm");
  if (options.hands_over() && options.trace)
    reject("--trace needs to wait for the tasks; once they have run, use `vbake status --trace`");
  if (options.scratch && options.executor != Executor::kInline)
    reject("--scratch needs --executor inline");
  if (options.trace && extension_of(*options.trace) != ".json") reject("--trace must name a .json");
  for (const Path& file : options.plan_files) {
    if (extension_of(file) != ".json" && extension_of(file) != ".ninja")
      reject("{}: a plan's name must end in .json or .ninja", file.string());
  }
}

void require_outputs(std::vector<Path> outputs, const RunOptions& options,
                     const std::vector<Path>& inputs) {
  if (!outputs.empty()) {
    outputs.insert(outputs.end(), options.plan_files.begin(), options.plan_files.end());
    if (options.trace) outputs.push_back(*options.trace);
  }
  require_outputs(outputs, inputs);
  std::ranges::for_each(outputs, refuse_to_overwrite_digest);
}

WorkFolders::WorkFolders(const RunOptions& options)
    : work_(make_folder(options.work ? *options.work : own_work_.emplace().path(), "work")) {
  if (options.scratch) own_scratch_.emplace(make_folder(*options.scratch, "scratch"));
  if (!options.work && !options.scratch && options.executor == Executor::kInline)
    memory_.emplace(work_);
}

}  // namespace vbake
