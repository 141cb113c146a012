// Where a job's files lie: FOLDER/KEY/PASS-SHARD-of-SHARDS.h5.
#pragma once

#include "bake/passes/cache_key.h"

namespace vbake {

// A job's spec does not store these paths, since a worker may mount the work folder elsewhere.
struct JobPaths {
  Path work;     // for the file of the last pass
  Path scratch;  // for all other files; the same as `work` unless --scratch is given
};

// A shard's file name without its extension, such as trace-0003-of-0016.
std::string shard_name(const std::string& pass, uint32_t shard, uint32_t shards);

Path shard_file(const Path& folder, const std::string& pass, uint32_t shard, uint32_t shards);

// The file that carries a prepared scene to a task in another process. `scene` is the scene's
// digest.
Path published_scene_file(const JobPaths& paths, const CacheKey& scene);

}  // namespace vbake
