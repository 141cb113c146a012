#include "bake/cull/cull_job.h"

namespace vbake {

CacheKey CullJob::key_of(const std::string& pass) const {
  CacheKey key = CacheKey::of_method();
  key.add(scene);
  key.set("pass", pass);
  key.set("--isa", kernel::name_of(isa));
  key.set("visibility", wanted.vertices ? "on" : "off");
  key.set("--strip", !wanted.triangles ? "off" : orbits ? "all round" : "by views");
  key.add_settings(settings, KeyedFrom::kCull);
  return key;
}

Path CullJob::file_of_shard(uint32_t shard) const {
  return shard_file(paths.scratch / key_of(kCullPass).hex(), kCullPass, shard, shards);
}

Path CullJob::result_file() const {
  return shard_file(paths.work / key_of(kCollatePass).hex(), kCollatePass, 0, 1);
}

CacheKey digest_cull_scene(const CullScene& scene) {
  CacheKey key;
  CullScene::for_each_array(scene, [&](const char* name, const auto& array) {
    key.set_digest(name, Digest().add(array));
  });
  return key;
}

}  // namespace vbake
