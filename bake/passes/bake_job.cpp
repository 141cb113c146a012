#include "bake/passes/bake_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/version.h"
#include "io/hash.h"
#include "kernels/bvh/embree_bvh.h"

namespace vbake {
namespace {

std::string words_for_array(const std::string& name) {
  static const std::map<std::string, std::string> words{{"vertices", "the geometry"},
                                                        {"triangles", "the geometry"},
                                                        {"uv_colors", "vertex colours or UVs"},
                                                        {"textures", "a texture"},
                                                        {"texels", "a texture"},
                                                        {"wheels", "the wheels"},
                                                        {"groups", "lamps or emitters"},
                                                        {"lamps", "lamps or emitters"},
                                                        {"emitters", "lamps or emitters"},
                                                        {"emitter_nodes", "lamps or emitters"}};
  if (name.starts_with("sky")) return "the sky picture";
  return words.contains(name) ? words.at(name) : "a material or a rule";
}

template <class T>
std::string digest_value(const T& value) {
  return '#' + Digest().add_value(value).hex();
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

std::string shard_name(const std::string& pass, uint32_t shard, uint32_t shards) {
  return fmt::format("{}-{:04}-of-{:04}", pass, shard, shards);
}

std::string key_of(const Ingredients& ingredients) {
  Digest key;
  for (const auto& [name, value] : ingredients) key.add(name).add(value);
  return key.hex();
}

Ingredients method_ingredients() {
  return {{"vbake's method", std::string(method_version())},
          {"Embree's version", kernel::embree_version()}};
}

std::vector<Pass> BakeJob::passes() const {
  if (settings.traced_outputs().empty()) return {};
  std::vector<Pass> all{{PassKind::kSetup}};
  for (uint32_t bounces = 0; bounces <= constants.bounces; ++bounces)
    all.push_back(Pass::with_light(bounces));
  all.push_back({PassKind::kConsolidate});
  return all;
}

uint32_t BakeJob::shards_of(Pass pass) const {
  return pass.kind == PassKind::kTrace || pass.kind == PassKind::kBounce ? shards : 1;
}

// Each pass has those of the pass before, and more.
Ingredients BakeJob::ingredients_of(Pass pass) const {
  Ingredients all = method_ingredients();
  all.insert(scene.begin(), scene.end());
  all["pass"] = pass.name();
  all["--isa"] = kernel::name_of(isa);
  all["--fit"] = name_of(settings.fit);
  all["--bounces"] = constants.bounces > 0 ? "some" : "0";
  const std::string ground =
      digest_value(constants.has_ground != 0 ? constants.ground_height : VB_FAR);
  if (settings.fit == Fit::kSurface) all["the ground"] = ground;
  if (pass.kind == PassKind::kSetup) return all;

  all["--bounces"] = std::to_string(constants.bounces);
  all["--samples"] = std::to_string(settings.samples);
  all["--seed"] = std::to_string(settings.seed);
  all["--device"] = device_identity;
  all["the ground"] = ground;
  all["--ground-albedo"] = digest_value(constants.ground_albedo);
  all["what is computed"] = digest_value(constants.row);
  all["the sky"] = digest_value(constants.sky_color);
  all[""] = digest_value(constants);  // so that none can be forgotten above
  if (pass.kind != PassKind::kConsolidate) return all;

  std::vector<std::string> outputs;
  for (const Output output : settings.traced_outputs()) outputs.push_back(name_of(output));
  all["--outputs"] = fmt::format("{}", fmt::join(outputs, ","));
  all["--bands"] = std::to_string(settings.bands);
  all["the sky"] = digest_value(settings.sky * settings.sky_intensity);
  all["the groups of lights"] = fmt::format("{}", fmt::join(group_names, ","));
  return all;
}

Path BakeJob::file_of(Pass pass, uint32_t shard) const {
  return (pass.kind == PassKind::kConsolidate ? work : scratch) / key_of(ingredients_of(pass)) /
         (shard_name(pass.name(), shard, shards_of(pass)) + ".h5");
}

Path BakeJob::scene_file() const { return file_of_scene(scratch, scene); }

Path file_of_scene(const Path& folder, const Ingredients& scene) {
  Ingredients all = method_ingredients();
  all.insert(scene.begin(), scene.end());
  return folder / key_of(all) / (shard_name("scene", 0, 1) + ".h5");
}

Ingredients digest_scene(const KernelScene& scene) {
  std::map<std::string, Digest> digests;
  KernelScene::for_each_array(scene, [&](const char* name, const auto& array) {
    digests[words_for_array(name)].add(array);
  });
  Ingredients all;
  for (const auto& [words, digest] : digests) all[words] = '#' + digest.hex();
  return all;
}

}  // namespace vbake
