#include "bake/passes/bake_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/settings/outputs.h"

namespace vbake {
namespace {

// What --explain calls an array of the scene.
std::string explain_label_of(const std::string& name) {
  static const std::map<std::string, std::string> words{{"vertices", "the geometry"},
                                                        {"triangles", "the geometry"},
                                                        {"uv_colors", "vertex colours or UVs"},
                                                        {"textures", "a texture"},
                                                        {"texels", "a texture"},
                                                        {"wheels", "the wheels"},
                                                        {"eyes", "--eye"},
                                                        {"scale_of_whole", "--update"},
                                                        {"lamp_places", "lamps or emitters"},
                                                        {"groups", "lamps or emitters"},
                                                        {"lamps", "lamps or emitters"},
                                                        {"emitters", "lamps or emitters"},
                                                        {"emitter_nodes", "lamps or emitters"}};
  if (name.starts_with("sky")) return "the sky picture";
  return words.contains(name) ? words.at(name) : "a material or a rule";
}

}  // namespace

std::string Pass::name() const {
  constexpr std::array kNames{"setup", "trace", "bounce", "consolidate"};
  return kNames.at(static_cast<size_t>(kind)) +
         (kind == PassKind::kBounce ? std::to_string(bounce) : "");
}

Pass Pass::with_light(uint32_t bounces) {
  return {bounces == 0 ? PassKind::kTrace : PassKind::kBounce, bounces};
}

std::vector<Pass> BakeJob::passes() const {
  if (traced_outputs(settings).empty()) return {};
  std::vector<Pass> all{{PassKind::kSetup}};
  for (uint32_t bounces = 0; bounces <= constants.bounces; ++bounces)
    all.push_back(Pass::with_light(bounces));
  all.push_back({PassKind::kConsolidate});
  return all;
}

uint32_t BakeJob::shards_of(Pass pass) const {
  if (pass.kind == PassKind::kConsolidate) return consolidate_shards;
  return pass.carries_light() ? shards : 1;
}

bool BakeJob::uses_cpu() const { return std::ranges::count(devices.names, "cpu") > 0; }

// Setup's survey runs on a GPU, if the job has one.
bool BakeJob::uses_device(Pass pass) const {
  return pass.carries_light() ||
         (pass.kind == PassKind::kSetup && settings.fit == Fit::kSurface && devices.has_gpu());
}

// Each pass's key has the entries of the pass before it, and adds its own.
CacheKey BakeJob::key_of(Pass pass) const {
  CacheKey key = CacheKey::of_method();
  const auto set_constant = [&](const char* name, const auto& value) {
    key.set_digest(name, Digest().add_value(value));
  };
  const float ground = constants.has_ground != 0 ? constants.ground_height : VB_FAR;

  key.add(scene);
  key.set("pass", pass.name());
  key.set("--isa", kernel::name_of(isa));
  key.set("--bounces", constants.bounces > 0 ? "some" : "0");
  key.set("--samples", has_spatial_splits() ? "many" : "few");
  set_constant("the ground", ground);
  key.add_settings(settings, KeyedFrom::kSetup);
  if (pass.kind != PassKind::kSetup || uses_device(pass)) key.set("--device", devices.identity);
  if (pass.kind == PassKind::kSetup) return key;

  set_constant("--ground-albedo", constants.ground_albedo);
  set_constant("what is computed", constants.row);
  set_constant("the sky", constants.sky_color);
  key.set_catch_all(Digest().add_value(constants));
  key.add_settings(settings, KeyedFrom::kTrace);
  // The number of shards is in the files' names, but not how they are cut.
  if (pass.carries_light() && shard_rounds > 1) key.set("--shards", "tapered");
  if (pass.kind != PassKind::kConsolidate) return key;

  key.set("the groups of lights", fmt::format("{}", fmt::join(group_names, ",")));
  key.add_settings(settings, KeyedFrom::kConsolidate);
  return key;
}

Path BakeJob::file_of(Pass pass, uint32_t shard) const {
  const Path& folder = pass.kind == PassKind::kConsolidate ? paths.work : paths.scratch;
  return shard_file(folder / key_of(pass).hex(), pass.name(), shard, shards_of(pass));
}

CacheKey digest_scene(const KernelScene& scene) {
  std::map<std::string, Digest> digests;
  KernelScene::for_each_array(scene, [&](const char* name, const auto& array) {
    digests[explain_label_of(name)].add(array);
  });
  CacheKey key;
  for (const auto& [words, digest] : digests) key.set_digest(words, digest);
  return key;
}

}  // namespace vbake
