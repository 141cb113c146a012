// Runs a bake's passes in a work folder, and waits for them.
#pragma once

#include "commands/bake_workload.h"
#include "commands/choose_devices.h"

namespace vbake {

// Runs the passes whose files are missing, and reads the result.
Bake run_bake(const Path& subject, const PreparedScene& scene, const Settings& settings,
              const RunOptions& options, EarlyDevices early = {});

// The options for a job that is the share of a longer one from `start` to `end`.
RunOptions with_progress_within(RunOptions options, double start, double end);

}  // namespace vbake
