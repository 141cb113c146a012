// The result of a bake, as the shards of consolidate leave it. Each file has some of the vertices.
#pragma once

#include "bake/passes/bake_job.h"
#include "bake/settings/outputs.h"
#include "bake/setup/findings.h"
#include "bake/vertex_data.h"

namespace vbake {

namespace stored {

inline constexpr const char* kSeenLight = "seen light";
// These have an entry for each of a shard's vertices, as the array of each dataset has.
inline constexpr const char* kOwnVertices = "own vertices";
inline constexpr const char* kSiteUses = "site uses";
// So have these, in a piece for each dataset.
inline constexpr const char* kVertexNoise = "vertex noise";
inline constexpr const char* kVarianceBounds = "variance bounds";

}  // namespace stored

std::vector<Dataset> list_traced_datasets(const BakeJob& job);

struct Consolidated {
  VertexData data;
  NoiseData noise;
  std::vector<PartFinding> findings;
  SetupChoices setup{};
};

// Joins the shards. May throw LostFile.
Consolidated read_consolidated(const BakeJob& job);

// The files of the job's result, if the work folder has all of them, whether intact or not. An
// earlier run may have cut it into other shards than this job would.
std::vector<Path> find_result_files(const BakeJob& job);

}  // namespace vbake
