// The pass that chooses new vertices. It is a job of its own, since the keys of a bake's passes
// depend on the mesh that it makes.
#pragma once

#include "bake/passes/passes.h"
#include "bake/refine/refine.h"

namespace vbake {

inline constexpr const char* kRefinePass = "refine";

struct RefineJob {
  RefineOptions options;
  JobPaths paths;
  CacheKey input;  // a digest of the RefineInput
  CacheKey key;
  kernel::Constants constants{};

  Path input_file() const { return published_scene_file(paths, input); }
  Path result_file() const { return shard_file(paths.work / key.hex(), kRefinePass, 0, 1); }
};

RefineJob plan_refine_job(const RefineInput& input, const Settings& settings, const JobPaths& paths,
                          kernel::Isa isa);

// Writes the job's input file, for a task in another process.
void publish_refine_input(const RefineJob& job, const RefineInput& input);

// `input` is null in a worker, which reads the input file. Returns the rays traced.
uint64_t run_refine(const RefineJob& job, const RefineInput* input, const TaskProgress& progress);

// May throw LostFile.
Refinement read_refinement(const Path& result_file);

}  // namespace vbake
