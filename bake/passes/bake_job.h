#pragma once

#include "bake/passes/devices.h"
#include "bake/passes/job_paths.h"
#include "bake/scene/kernel_scene.h"

namespace vbake {

// Each shard of consolidate reads the whole mesh, so more would not pay.
inline constexpr uint32_t kMaxConsolidateShards = 16;

enum class PassKind { kSetup, kTrace, kBounce, kConsolidate };

struct Pass {
  PassKind kind = PassKind::kSetup;
  uint32_t bounce = 0;  // from 1, for kBounce

  std::string name() const;

  // These passes are sharded by blocks, and run on the job's devices.
  bool carries_light() const { return kind == PassKind::kTrace || kind == PassKind::kBounce; }

  // The pass whose files hold the light that has bounced exactly `bounces` times.
  static Pass with_light(uint32_t bounces);
};

// One planned bake: all that a task needs besides its pass and its shard. Tasks share only this and
// the files in the work folder.
struct BakeJob {
  Settings settings;
  kernel::Isa isa = kernel::Isa::kBaseline;
  DeviceChoice devices;
  JobPaths paths;
  uint32_t shards = 1;        // of the trace, and of each bounce
  uint32_t shard_rounds = 1;  // as cut_shards takes them
  uint32_t consolidate_shards = 1;
  CacheKey scene;  // from digest_scene
  kernel::Constants constants{};
  std::vector<std::string> group_names;
  bool do_splits_pay = false;  // whether there are enough paths for a BVH with spatial splits

  std::vector<Pass> passes() const;
  uint32_t shards_of(Pass pass) const;
  bool uses_cpu() const;
  bool has_spatial_splits() const { return do_splits_pay && uses_cpu(); }
  bool uses_device(Pass pass) const;
  CacheKey key_of(Pass pass) const;
  Path file_of(Pass pass, uint32_t shard = 0) const;
  Path scene_file() const { return published_scene_file(paths, scene); }
};

// Hashes all that the light depends on. Names, and how the asset's file stored its data, are left
// out.
CacheKey digest_scene(const KernelScene& scene);

}  // namespace vbake
