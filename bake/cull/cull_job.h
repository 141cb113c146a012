#pragma once

#include "bake/cull/cull_scene.h"
#include "bake/passes/job_paths.h"

namespace vbake {

inline constexpr const char* kCullPass = "cull";
inline constexpr const char* kCollatePass = "collate";

// What a cull finds with rays, besides the parts that each view keeps.
struct RayVisibility {
  bool vertices = false;
  bool triangles = false;
};

// One planned cull: all that a task needs besides its pass and its shard.
struct CullJob {
  Settings settings;
  kernel::Isa isa = kernel::Isa::kBaseline;
  JobPaths paths;
  uint32_t shards = 1;
  CacheKey scene;  // from digest_cull_scene
  RayVisibility wanted;
  bool orbits = false;  // if true, a triangle counts as seen if any point outside can see it

  CacheKey key_of(const std::string& pass) const;
  Path file_of_shard(uint32_t shard) const;
  Path result_file() const;
  Path scene_file() const { return published_scene_file(paths, scene); }
};

CacheKey digest_cull_scene(const CullScene& scene);

}  // namespace vbake
