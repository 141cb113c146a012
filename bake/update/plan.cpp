#include "bake/update/plan.h"

#include <fmt/core.h>

#include <numbers>
#include <utility>

#include "bake/settings/outputs.h"
#include "bake/setup/decals.h"
#include "bake/setup/sides.h"
#include "bake/setup/sites.h"
#include "bake/update/drift.h"
#include "bake/update/excerpt.h"
#include "bake/update/merge.h"
#include "bake/update/rescale.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

// A path that leaves the excerpt cannot end in a link, so each of its vertices costs a little more.
constexpr double kMostShareToBake = 0.8;
// The survey's idea of a room or a gap is in proportion to the asset's size.
constexpr double kMostGrowth = 1.25;
constexpr double kPathsPerParticleSample = 256;
constexpr double kLeastParticleSamples = 8192;
constexpr double kMostParticleSamples = 1 << 20;

// Decals are found by their islands, but the mesh is left with no sites.
void settle_decals(Mesh& mesh, kernel::SceneBvh& bvh, double size = 1) {
  if (mesh.decal_candidates.empty()) return;
  const size_t triangles = mesh.triangles.size();
  stop_decals_casting(mesh, assign_sites(mesh), bvh, size);
  mesh.triangles.resize(triangles);
}

std::vector<bool> mark(std::span<const uint32_t> indices, size_t count) {
  std::vector<bool> marked(count);
  for (const uint32_t index : indices) marked[index] = true;
  return marked;
}

void require_datasets(const Result& result, const Settings& settings, const KernelScene& scene) {
  const std::vector<Dataset> datasets = list_datasets(settings, scene.group_names);
  const auto is_whole = [&](const Dataset& dataset) {
    const auto found = result.data.find(dataset.name);
    return found != result.data.end() && found->second.shape == dataset.shape &&
           (dataset.output->fill == nullptr || !result.noise.at(dataset.name).vertices.empty());
  };
  if (datasets.size() != result.data.size() || !std::ranges::all_of(datasets, is_whole) ||
      (!traced_outputs(settings).empty() &&
       result.basis.value().setup.eye_weights.size() != scene.eyes.size()))
    throw CannotUpdate("the earlier result lacks some of what it was baked with");
}

// An update treats the sun's light as the dataset that it was baked as.
void restore_sun_dataset(Result& result) {
  if (result.sun_light.empty() || !result.data.contains(kIlluminationLights)) return;
  result.data[name_of_group(kSunGroup)] = {{3}, std::exchange(result.sun_light, {})};
  result.noise[name_of_group(kSunGroup)] = result.noise.at(kIlluminationLights);
}

bool changes_lights(const KernelScene& before, const KernelScene& after, const Edit& edit) {
  const auto any_shines = [](const Mesh& mesh, std::span<const uint32_t> triangles) {
    return std::ranges::any_of(triangles,
                               [&](uint32_t t) { return mesh.triangles[t].emitter != VB_NONE; });
  };
  return !edit.lamps.empty() || any_shines(before.mesh, edit.removed) ||
         any_shines(after.mesh, edit.altered) ||
         before.lights.emitters.size() != after.lights.emitters.size();
}

double share_of(const std::vector<bool>& marks) {
  return static_cast<double>(std::ranges::count(marks, true)) / static_cast<double>(marks.size());
}

void require_saving(double share) {
  if (share > kMostShareToBake)
    throw CannotUpdate(fmt::format(
        "the edit reaches {:.0f}% of the vertices, so an update would save nothing", 100 * share));
}

}  // namespace

UpdatePlanner::UpdatePlanner(EarlierBake& earlier, const Scene& asset, const KernelScene& scene,
                             const Settings& settings, kernel::Isa isa, Changes& changes,
                             uint64_t& rays)
    : earlier_(earlier), isa_(isa) {
  Result& result = earlier.result;
  UpdateBasis& basis = result.basis.value();
  changes.settings = compare_settings(earlier, settings);
  old_size_ = scene.space.scale / basis.kernel_scale;
  if (!(old_size_ < kMostGrowth && old_size_ > 1 / kMostGrowth))
    throw CannotUpdate("the asset's size has changed");
  rescale_survey(old_size_, basis.setup);
  basis.kernel_scale = scene.space.scale;

  if (rescale_sky(earlier, settings)) changes.scaled.emplace_back("sky");
  before_ = prepare_scene(earlier.asset, earlier.settings, scene.space);
  require_same_surroundings(before_, scene);
  std::ranges::move(rescale_groups(result, before_, scene), std::back_inserter(changes.scaled));
  restore_sun_dataset(result);
  require_datasets(result, settings, scene);

  const MeshTwins& twins = settled_.twins = find_twins(before_.mesh, scene.mesh);
  const Edit edit = find_edit(before_, scene, twins);
  name_changes(earlier.asset, asset, scene.mesh, twins, edit, changes);
  settled_.staleness.drift = carry_over(basis.drift, twins.vertices);
  if (edit.is_empty() && std::ranges::count(twins.vertices, VB_NONE) == 0 &&
      before_.mesh.lamp_places == scene.mesh.lamp_places) {
    const std::vector<bool> was_turned = mark(basis.setup.turned_vertices, result.positions.size());
    for (uint32_t v = 0; v < twins.vertices.size(); ++v) {
      if (was_turned[twins.vertices[v]]) settled_.turned_vertices.push_back(v);
    }
    return;
  }
  if (traced_outputs(settings).empty())
    throw CannotUpdate("visibility is always found for the whole asset");
  if (std::ranges::any_of(edit.lamps, [](const ChangedLamp& own) { return own.lamp.distant != 0; }))
    throw CannotUpdate("a sun has changed in a way that scaling cannot follow");
  require_saving(share_of(find_remeshed(before_.mesh, scene.mesh, twins, edit)));
  settled_.scene = scene;
  follow_edit(settings, rays);
}

// An edit can turn a piece that it does not touch to its other side.
Edit UpdatePlanner::settle(kernel::SceneBvh& bvh) {
  KernelScene& scene = settled_.scene;
  const MeshTwins& twins = settled_.twins;
  settled_.turned_vertices = turn_to_baked_sides(scene, scene.world(&bvh)).vertices;
  settle_decals(scene.mesh, bvh);
  settled_.places = find_places(scene.mesh);

  Edit edit = find_edit(before_, scene, twins);
  std::vector<bool>& lacks_value = settled_.staleness.lacks_value =
      find_remeshed(before_.mesh, scene.mesh, twins, edit);
  const std::vector<bool> is_turned = mark(settled_.turned_vertices, lacks_value.size());
  const std::vector<bool> was_turned =
      mark(earlier_.result.basis.value().setup.turned_vertices, earlier_.result.positions.size());
  for (size_t v = 0; v < lacks_value.size(); ++v)
    lacks_value[v] = lacks_value[v] || is_turned[v] != was_turned[twins.vertices[v]];
  return edit;
}

void UpdatePlanner::follow_edit(const Settings& settings, uint64_t& rays) {
  const Timed timed(SpanKind::kCompute, "follow the edit");
  const KernelScene& scene = settled_.scene;
  const Mesh& mesh = scene.mesh;
  const std::vector<uint32_t>& twins = settled_.twins.vertices;
  const auto old_bvh = before_.build_bvh(isa_);
  settle_decals(before_.mesh, *old_bvh, old_size_);
  const auto new_bvh = scene.build_bvh(isa_);
  const Edit edit = settle(*new_bvh);

  const Sensitivity sensitivity(earlier_.result, settings, scene.group_names);
  const double paths = static_cast<double>(twins.size()) * settings.samples.value();
  const auto samples = static_cast<uint32_t>(
      std::clamp(paths / kPathsPerParticleSample, kLeastParticleSamples, kMostParticleSamples));
  ChangedLight light = shoot_changed_light({before_, *old_bvh, scene, *new_bvh, settled_.twins,
                                            edit, settings.sky * settings.sky_intensity},
                                           sensitivity, samples);
  rays += light.rays;
  // A light's particles matter even where they have spread over the whole asset.
  const bool has_other_lights = changes_lights(before_, scene, edit);
  if (has_other_lights) light.coarseness = std::max(light.coarseness, std::numbers::pi / samples);
  const std::vector<float> added =
      estimate_drift(mesh, twins, settled_.places, light, settings.fit);

  Staleness& staleness = settled_.staleness;
  staleness.drift.resize(twins.size());
  staleness.part_noise.resize(twins.size());
  for (size_t v = 0; v < twins.size(); ++v) {
    if (twins[v] == VB_NONE) continue;
    // No particle meets a surface that receives no shadow, but it sees every light.
    const bool is_unshadowed = mesh.surfaces[mesh.vertex_surfaces[v]].mask == VB_MASK_NOTHING;
    staleness.drift[v] += is_unshadowed ? (has_other_lights ? 1.0F : 0.0F) : added[v];
    staleness.part_noise[v] = sensitivity.noise_of_part_at(twins[v]);
  }
  new_shares_ = choose_new_shares(mesh, settled_.places, staleness);
  require_saving(static_cast<double>(list_excerpt_vertices(mesh, new_shares_).size()) /
                 static_cast<double>(twins.size()));
}

void UpdatePlanner::remesh(const KernelScene& scene) {
  const size_t old_count = earlier_.result.positions.size();
  const auto by_old_vertex = [&](const std::vector<float>& values) {
    std::vector<float> old(old_count);
    for (size_t v = 0; v < values.size(); ++v) {
      if (settled_.twins.vertices[v] != VB_NONE) old[settled_.twins.vertices[v]] = values[v];
    }
    return old;
  };
  Staleness& staleness = settled_.staleness;
  const std::vector<float> drift = by_old_vertex(staleness.drift);
  const std::vector<float> part_noise = by_old_vertex(staleness.part_noise);
  settled_.scene = scene;
  settled_.twins = find_twins(before_.mesh, scene.mesh);
  settle(*scene.build_bvh(isa_));
  staleness.drift = carry_over(drift, settled_.twins.vertices);
  staleness.part_noise = carry_over(part_noise, settled_.twins.vertices);
  new_shares_ = choose_new_shares(settled_.scene.mesh, settled_.places, staleness);
}

}  // namespace vbake
