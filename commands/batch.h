#pragma once

#include "commands/bake.h"

namespace vbake {

inline constexpr const char* kBatchKind = "batch";

struct BatchRequest {
  Path file;                        // the batch file that lists the assets
  std::vector<BakeRequest> assets;  // of each `run`, only the device, isa and shard options apply
  RunOptions run;                   // `run.scratch` is a path on each node
  double shard_above = 600;         // a bake of more estimated core-seconds is sharded
};

enum class AssetOutcome { kBaked, kReused, kFailed };
inline constexpr std::array<std::string_view, 3> kAssetOutcomeNames{"baked", "reused", "failed"};

struct AssetReport {
  AssetOutcome outcome = AssetOutcome::kFailed;
  BakeReport bake;  // of a failed asset, only the notes
  std::string host;
  std::string sharded_job;  // the name of the job's folder, if the bake was sharded
  std::string failure;
  bool is_bad_input = false;
};

struct BatchReport {
  std::vector<AssetReport> assets;
  size_t tasks_run = 0;
  std::vector<std::string> notes;  // on no one asset
  double seconds = 0;
  CriticalPath critical_path;  // empty unless a trace was asked for
};

// Bakes each asset as one task, which keeps only its result in the work folder. A task whose bake
// would exceed `shard_above` plans a sharded job instead, and those jobs run afterwards. No asset's
// failure stops another. Throws BadInput only for errors in the batch itself.
BatchReport bake_batch(const BatchRequest& request);

// Rebuilds the workload in a worker.
Workload open_batch_workload(const JobSpec& stored, const Path& work);

}  // namespace vbake
