#include "bake/passes/job_paths.h"

#include <fmt/core.h>

namespace vbake {

std::string shard_name(const std::string& pass, uint32_t shard, uint32_t shards) {
  return fmt::format("{}-{:04}-of-{:04}", pass, shard, shards);
}

Path shard_file(const Path& folder, const std::string& pass, uint32_t shard, uint32_t shards) {
  return folder / (shard_name(pass, shard, shards) + ".h5");
}

Path published_scene_file(const JobPaths& paths, const CacheKey& scene) {
  CacheKey key = CacheKey::of_method();
  key.add(scene);
  return shard_file(paths.scratch / key.hex(), "scene", 0, 1);
}

}  // namespace vbake
