#pragma once

#include <map>

#include "bake/scene/kernel_scene.h"

namespace vbake {

enum class PassKind { kSetup, kTrace, kBounce, kConsolidate };

struct Pass {
  PassKind kind = PassKind::kSetup;
  uint32_t bounce = 0;  // from 1, for kBounce

  std::string name() const;

  // The one whose files have the light after exactly so many bounces.
  static Pass with_light(uint32_t bounces);
};

// What a file depends on, by names that a user knows. A value that starts with # is a digest.
using Ingredients = std::map<std::string, std::string>;

// Such as trace-0003-of-0016.
std::string shard_name(const std::string& pass, uint32_t shard, uint32_t shards);

// The name of the folder for what is made of them.
std::string key_of(const Ingredients& ingredients);

// What every key has: the versions of vbake's method and of Embree.
Ingredients method_ingredients();

Path file_of_scene(const Path& folder, const Ingredients& scene);

// One bake, planned: all that a task needs beside its pass and its shard. Tasks share nothing else
// but the files in the work folder.
struct BakeJob {
  Settings settings;
  kernel::Isa isa = kernel::Isa::kBaseline;
  Path work;
  Path scratch;  // for all but the last pass's file; `work` itself, unless one process runs them
  uint32_t shards = 1;
  Ingredients scene;  // of digest_scene
  kernel::Constants constants{};
  std::vector<std::string> group_names;
  std::string device_identity;  // of all that trace and gather

  std::vector<Pass> passes() const;

  // Setup and consolidate see the whole scene, so they have one.
  uint32_t shards_of(Pass pass) const;

  Ingredients ingredients_of(Pass pass) const;
  Path file_of(Pass pass, uint32_t shard = 0) const;

  // For a setup that runs in another process than the one that loaded the asset.
  Path scene_file() const;
};

// Of what the light depends on: not of names, nor of how the file stored it.
Ingredients digest_scene(const KernelScene& scene);

}  // namespace vbake
