#include "commands/bake_workload.h"

#include "bake/cull/cull_passes.h"
#include "bake/passes/consolidated.h"
#include "bake/passes/refine_pass.h"
#include "bake/settings/outputs.h"
#include "cluster/coordinator.h"
#include "cluster/pass_stages.h"
#include "commands/bake_files.h"
#include "commands/spec_codec.h"
#include "commands/write_stage.h"

VBAKE_SPEC_FIELDS(vbake::DeviceChoice, names, kernel_dir, identity, is_by_kind);
VBAKE_SPEC_FIELDS(vbake::BakeJob, settings, isa, devices, paths, shards, shard_rounds,
                  consolidate_shards, scene, constants, group_names, do_splits_pay);
VBAKE_SPEC_FIELDS(vbake::BakeSpec, subject, job, cull, to_write, source_key, refinement);

namespace vbake {
namespace {

// The body of a bake's write task.
Written run_write_task(const BakeSpec& spec, const JobFolder& folder, const Bytes& source) {
  const BakeRequest& request = spec.to_write.value();
  Asset asset = reload_asset(source, request.settings.load.state);
  if (!spec.refinement.empty())
    apply_refinement(read_refinement(folder.work() / spec.refinement), asset.scene);
  // The user's files show the asset alone, so a worker needs neither the sky nor the blockers.
  Settings asset_only = request.settings;
  asset_only.sky_picture.reset();
  asset_only.blockers.clear();
  const KernelScene scene = prepare_scene(asset.scene, asset_only);
  Bake bake = read_bake(spec, scene);
  bake.execution = sum_records(folder, folder.read_manifest().value_or(Manifest()));
  Written written = write_outputs(request, asset, scene, bake);
  std::ranges::move(bake.notes, std::back_inserter(written.notes));
  return written;
}

// A worker has neither `scene` nor `source`, and reads them from the work folder.
void add_stages(Workload& workload, const BakeSpec& spec, const PreparedScene* scene,
                const Bytes* source, kernel::Devices opened) {
  workload.stages =
      make_bake_stages(spec.job, scene != nullptr ? &scene->traced : nullptr, std::move(opened));
  if (spec.cull) {
    std::ranges::move(make_cull_stages(*spec.cull, scene != nullptr ? &*scene->culled : nullptr),
                      std::back_inserter(workload.stages));
  }
  if (spec.to_write) {
    add_write_stage(workload, spec.source_key, source, spec.to_write->output_files(),
                    [spec, folder = workload.folder](const Bytes& glb) {
                      return run_write_task(spec, folder, glb);
                    });
    if (!spec.refinement.empty())
      workload.stages.back().inputs.push_back(workload.folder.work() / spec.refinement);
  }
}

}  // namespace

PreparedScene prepare_bake(const Scene& asset, const Settings& settings,
                           const std::optional<KernelSpace>& space) {
  PreparedScene scene{prepare_scene(asset, settings, space), {}};
  if (settings.wants(kVisibility)) scene.culled = prepare_cull(asset, settings);
  return scene;
}

void BakeSpec::settle_devices(const DeviceChoice& devices) {
  job.devices = devices;
  if (const size_t shards = find_result_files(job).size(); shards > 0)
    job.consolidate_shards = static_cast<uint32_t>(shards);
}

void BakeSpec::add_write_task(const BakeRequest& request, const Bytes& source) {
  to_write = with_absolute_paths(request);
  to_write->run = {};
  source_key = key_of_source(source);
}

BakeSpec plan_bake(const Path& subject, const PreparedScene& scene, const Settings& settings,
                   const JobPaths& paths, const RunOptions& options) {
  BakeJob job = plan_bake_job(scene.traced, settings, paths, options);
  BakeSpec spec{subject, std::move(job)};
  if (scene.culled)
    spec.cull = plan_cull_job(*scene.culled, settings, paths, options, {.vertices = true});
  return spec;
}

Workload make_bake_workload(const BakeSpec& spec, const PreparedScene& scene,
                            kernel::Devices opened, const Bytes* source) {
  Workload workload({kBakeKind, encode_spec(spec)}, spec.subject, spec.job.paths.scratch);
  add_stages(workload, spec, &scene, source, std::move(opened));
  return workload;
}

Workload open_bake_workload(const JobSpec& stored, const Path& work) {
  auto spec = decode_spec<BakeSpec>(stored.bytes);
  spec.job.paths = {work, work};
  if (spec.cull) spec.cull->paths = spec.job.paths;
  Workload workload(stored, spec.subject, work);
  add_stages(workload, spec, nullptr, nullptr, {});
  return workload;
}

void Bake::set_sun_apart() {
  if (auto sun = data.extract(name_of_group(kSunGroup))) sun_light = std::move(sun.mapped().values);
  noise.erase(name_of_group(kSunGroup));
}

Bake read_bake(const BakeSpec& spec, const KernelScene& scene) {
  Consolidated result = read_consolidated(spec.job);
  Bake bake{std::move(result.data), std::move(result.noise), spec.job.devices, spec.job.isa};
  bake.basis = {std::move(result.setup), scene.space.scale};
  if (!scene.is_excerpt()) bake.set_sun_apart();
  if (spec.cull) {
    const Culled culled = read_culled(spec.cull->result_file());
    bake.data[kVisibility] = culled.visibility();
    bake.noise[kVisibility] = {culled.visibility_noise()};
  }
  if (bake.devices.mixes_unlike_devices())
    bake.notes.emplace_back(
        "unlike devices share the work, so the last bits may differ from run to run");
  const Settings& settings = spec.job.settings;
  // Whoever has switched the sky off does not miss it. Otherwise a dome explains the dark parts.
  const bool has_sky =
      settings.sky_picture || settings.sky * settings.sky_intensity != glm::dvec3(0);
  const bool has_dome =
      std::ranges::count(result.findings, Cause::kShutsOutSky, &PartFinding::cause) > 0;
  std::erase_if(result.findings, [&](PartFinding finding) {
    if (scene.is_excerpt()) return true;
    switch (finding.cause) {
      case Cause::kCoarse:
        return settings.refine.for_asset_of(scene.mesh.vertex_surfaces.size()) > 0;
      case Cause::kShutsOutSky:
        return !has_sky;
      case Cause::kDark:
        return has_dome && has_sky;
      // The walls of a room show their backs to the outside.
      case Cause::kDarkFromBehind:
        return has_dome || !settings.eyes.empty();
      default:
        return false;
    }
  });
  std::ranges::move(describe_findings(result.findings, scene.part_paths),
                    std::back_inserter(bake.notes));
  return bake;
}

}  // namespace vbake
