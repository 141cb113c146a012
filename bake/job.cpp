#include "bake/job.h"

#include <fmt/core.h>

#include "bake/version.h"
#include "io/hash.h"
#include "kernels/cpu/ray_tree.h"

namespace vbake {
namespace {

// Each pass's key goes on from that of the pass before.
std::string key_of(const Job& job, Pass pass) {
  const Settings& s = job.settings;
  Digest key;
  key.add(method_version()).add(kernel::name_of(job.isa)).add(kernel::embree_version());
  key.add(job.scene_digest).add_value(s.fit).add_value(s.traced_bounces() > 0);
  if (s.fit == Fit::kSurface)
    key.add_value(job.constants.has_ground).add_value(job.constants.ground_height);
  if (pass.kind == PassKind::kSetup) return key.hex();

  key.add_value(s.samples).add_value(s.seed).add_value(job.constants).add(job.device_identity);
  if (pass.kind != PassKind::kConsolidate) return key.add(pass.name()).hex();

  key.add_value(s.bands).add_value(s.sky * s.sky_intensity);
  for (const Output output : s.outputs) key.add_value(output);
  for (const std::string& name : job.group_names) key.add(name);
  return key.hex();
}

}  // namespace

std::string Pass::name() const {
  constexpr std::array kNames{"setup", "trace", "bounce", "consolidate"};
  return kNames.at(static_cast<size_t>(kind)) +
         (kind == PassKind::kBounce ? std::to_string(bounce) : "");
}

uint32_t Job::shards_of(Pass pass) const {
  return pass.kind == PassKind::kTrace || pass.kind == PassKind::kBounce ? shards : 1;
}

Range Job::blocks_of(uint32_t shard, size_t block_count) const {
  const auto start = [&](size_t index) {
    return static_cast<uint32_t>(index * block_count / shards);
  };
  return {start(shard), start(shard + 1) - start(shard)};
}

Path Job::file_of(Pass pass, uint32_t shard) const {
  return work / key_of(*this, pass) /
         fmt::format("{}-{:04}-of-{:04}.h5", pass.name(), shard, shards_of(pass));
}

std::string digest_scene(const KernelScene& scene) {
  Digest digest;
  KernelScene::for_each_array(scene, [&](const char*, const auto& array) { digest.add(array); });
  return digest.hex();
}

}  // namespace vbake
