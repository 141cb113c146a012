#include "bake/update/earlier_bake.h"

#include <fmt/format.h>

#include "bake/settings/settings_json.h"
#include "bake/settings/settings_table.h"
#include "bake/version.h"
#include "io/hash.h"
#include "io/json_text.h"
#include "io/refinement.h"

namespace vbake {
namespace {

void require_usable(const Result& result) {
  if (!result.basis)
    throw CannotUpdate(
        "the earlier result is from a vbake that did not store what an update needs");
  if (nlohmann::json::parse(result.header.provenance).value("method_revision", 0) !=
      kMethodRevision)
    throw CannotUpdate("the earlier result is from a vbake with another method");
  if (nlohmann::json::parse(result.header.settings).contains("relit"))
    throw CannotUpdate("the earlier result was relit");
}

// A result has only the names and the hashes of these files, so they must still be the same.
void take_named_files(const Settings& now, NamedFiles named_files, EarlierBake& earlier) {
  auto recorded =
      nlohmann::json::parse(earlier.result.header.provenance).at("named_files").get<NamedFiles>();
  if (recorded["sky"] != named_files["sky"]) throw CannotUpdate("the sky's picture has changed");
  if (recorded["blocker"] != named_files["blocker"])
    throw CannotUpdate("the blockers have changed");
  earlier.has_same_views = recorded["views"] == named_files["views"];
  earlier.settings.sky_picture = now.sky_picture;
  earlier.settings.blockers = now.blockers;
  earlier.settings.views = now.views;
}

}  // namespace

EarlierBake read_earlier_bake(const Path& path, const Settings& now,
                              const NamedFiles& named_files) {
  if (!is_present(path)) throw CannotUpdate(fmt::format("there is no {} to update", path.string()));
  EarlierBake earlier{read_result(path), {}, {}, {}, {}};
  const Result& result = earlier.result;
  with_error_context(path.string() + ": damaged", [&] {
    require_usable(result);
    unpack_table(nlohmann::ordered_json::parse(result.header.settings),
                 settings_table(earlier.settings));
    validate(earlier.settings);
    take_named_files(now, named_files, earlier);
    Scene& asset = earlier.asset = reload_asset(result.source, earlier.settings.load.state).scene;
    earlier.source_triangles = asset.triangles;
    earlier.source_parts = asset.parts;
    if (!result.new_vertices.empty())
      apply_refinement({result.new_vertices, result.triangles}, asset);
  });
  if (earlier.asset.positions != result.positions ||
      earlier.asset.parts.size() != result.parts.size())
    throw CannotUpdate("the earlier result's source does not give its mesh");
  return earlier;
}

std::vector<std::string> compare_settings(const EarlierBake& earlier, Settings now) {
  auto before = nlohmann::json::parse(earlier.result.header.settings);
  auto after = nlohmann::json::parse(record_settings(now));
  std::vector<std::string> changed;
  std::vector<std::string> for_all_light;
  for (const Setting& setting : settings_table(now)) {
    if (before[setting.name] == after[setting.name]) continue;
    changed.push_back(setting.name);
    const KeyedFrom pass = setting.key.from;
    // What goes into a scene is compared there, and the sky's colour can be scaled.
    if (pass != KeyedFrom::kScene && pass != KeyedFrom::kCull && pass != KeyedFrom::kNoPass &&
        !setting.name.starts_with("sky"))
      for_all_light.push_back("--" + setting.name);
  }
  if (!for_all_light.empty())
    throw CannotUpdate(
        fmt::format("the earlier result has another {}", fmt::join(for_all_light, " and ")));
  return changed;
}

void require_same_surroundings(const KernelScene& before, const KernelScene& after) {
  const auto require_same = [&](const char* reason, const auto& digest_of) {
    if (digest_of(before).hex() != digest_of(after).hex()) throw CannotUpdate(reason);
  };
  using S = const KernelScene&;
  if (before.group_names != after.group_names)
    throw CannotUpdate("the groups of lights have changed");
  require_same("the eyes have moved", [](S scene) { return Digest().add(scene.eyes); });
  require_same("the sky has changed", [](S scene) {
    return Digest().add(scene.sky.map).add(scene.sky.spots).add_value(scene.constants.sky_color);
  });
  require_same("the ground has changed, or has moved with the lowest vertex", [](S scene) {
    const kernel::Constants& all = scene.constants;
    return Digest()
        .add_value(all.has_ground)
        .add_value(all.ground_height)
        .add_value(all.ground_albedo);
  });
  require_same("the settings have changed", [](S scene) {
    kernel::Constants rest = scene.constants;
    rest.has_layers = rest.has_emitters = 0;
    return Digest().add_value(rest);
  });
}

}  // namespace vbake
