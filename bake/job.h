#pragma once

#include "bake/kernel_scene.h"

namespace vbake {

enum class PassKind { kSetup, kTrace, kBounce, kConsolidate };

struct Pass {
  PassKind kind = PassKind::kSetup;
  uint32_t bounce = 0;  // from 1, for kBounce

  std::string name() const;
};

// One bake, planned: all that a task needs beside its pass and its shard. Tasks share nothing else
// but the files in the work folder.
struct Job {
  Settings settings;
  kernel::Isa isa = kernel::Isa::kBaseline;
  Path work;
  uint32_t shards = 1;
  std::string scene_digest;  // of digest_scene
  kernel::Constants constants{};
  std::vector<std::string> group_names;
  std::string device_identity;  // of all that trace and gather

  // Setup and consolidate see the whole scene, so they have one.
  uint32_t shards_of(Pass pass) const;

  // Which of the scene's blocks a shard has.
  Range blocks_of(uint32_t shard, size_t block_count) const;

  // In a folder named by the hash of all that the pass depends on.
  Path file_of(Pass pass, uint32_t shard = 0) const;
};

// Of what the light depends on: not of names, nor of how the file stored it.
std::string digest_scene(const KernelScene& scene);

}  // namespace vbake
