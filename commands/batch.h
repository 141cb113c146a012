#pragma once

#include "commands/bake.h"

namespace vbake {

inline constexpr const char* kBatchKind = "batch";

struct BatchRequest {
  Path file;                        // that listed the assets
  std::vector<BakeRequest> assets;  // of their run options, only the devices, isa and shards count
  RunOptions run;                   // its scratch folder is one on each node
  double shard_above = 600;         // core-seconds, roughly
};

enum class AssetOutcome { kBaked, kReused, kFailed };
inline constexpr std::array<std::string_view, 3> kAssetOutcomeNames{"baked", "reused", "failed"};

struct AssetReport {
  AssetOutcome outcome = AssetOutcome::kFailed;
  size_t triangles = 0;
  uint64_t rays = 0;
  double seconds = 0;
  std::string host;
  std::string job;  // the name of its folder, if it was sharded
  std::vector<std::string> notes;
  std::vector<Reason> reasons;
  std::string failure;
  bool is_bad_input = false;
};

struct BatchReport {
  std::vector<AssetReport> assets;
  size_t tasks_run = 0;
  double seconds = 0;
  CriticalPath critical_path;  // with a trace
};

// Each asset is one task, which keeps only its result in the work folder. A task that finds its
// bake long leaves it as a sharded job, and those run next. No asset's failure stops another.
// Throws BadInput for what is wrong with the batch itself.
BatchReport bake_batch(const BatchRequest& request);

// Rebuilds the workload in a worker.
Workload open_batch_workload(const JobSpec& stored, const Path& work);

}  // namespace vbake
