#include "bake/passes/passes.h"
#include "bake/setup/blocked_light.h"
#include "bake/setup/coarse_parts.h"
#include "bake/setup/crossings.h"
#include "bake/setup/dark_parts.h"
#include "bake/setup/decals.h"
#include "bake/setup/findings.h"
#include "bake/setup/link_distances.h"
#include "bake/setup/shard_costs.h"
#include "bake/setup/sides.h"
#include "bake/setup/sites.h"

namespace vbake {

uint64_t run_setup(KernelScene scene, PassInputs& inputs) {
  const BakeJob& job = inputs.job();
  Mesh& mesh = scene.mesh;
  auto bvh = scene.build_bvh(job.isa, job.has_spatial_splits());
  std::vector<PartFinding> findings;
  const ChosenSides sides = turn_to_baked_sides(scene, scene.world(bvh.get()));
  add_findings(findings, Cause::kTurned, sides.turned);
  add_findings(findings, Cause::kBothSidesOpen, sides.in_doubt);
  const uint32_t sites = assign_sites(mesh);
  add_findings(findings, Cause::kDecal, stop_decals_casting(mesh, sites, *bvh));
  const kernel::World world = scene.world(bvh.get());
  // An excerpt would mislead the checks of the asset as a whole.
  const bool is_whole = !scene.is_excerpt();
  if (is_whole) {
    add_findings(findings, Cause::kShutsInLight, find_housings(scene, world));
    add_findings(findings, Cause::kShutsOutSky, find_domes(mesh, world));
    add_findings(findings, Cause::kPastLayerLimit, find_deep_layers(mesh, world));
  }
  const bool bounces = job.constants.bounces > 0;
  const Fit fit = job.settings.fit;
  const Crossings crossings =
      bounces || fit == Fit::kSurface ? find_crossings(mesh, *bvh) : Crossings();
  if (bounces) assign_link_distances(mesh, sites, crossings.crossed);
  kernel::GpuDevice* gpu =
      job.uses_device({PassKind::kSetup}) ? &inputs.gpu_for_survey(scene) : nullptr;
  const Survey survey = fit == Fit::kSurface
                            ? survey_surface(scene, sites, crossings.crossed, world, job.isa, gpu)
                            : Survey();
  add_findings(findings, Cause::kBlindEye, survey.blind_eyes);
  const CoarseParts coarse =
      is_whole ? find_coarse_parts(scene, world, survey.triangles, job.isa) : CoarseParts();
  add_findings(findings, Cause::kCoarse, coarse.parts);
  const BlockedMesh blocked = cut_blocks(mesh, sites, fit, bounces);
  const BlockCosts estimate = estimate_costs(mesh, blocked, survey.triangles, fit, world, job.isa);

  const Path path = job.file_of({PassKind::kSetup});
  // The rest of the file is the same on every device.
  PassWriter file(
      path, {identity_of_file(path), Digest().add(estimate.costs).add(survey.triangles).hex()});
  add_scene(file, scene);
  if (MemoryFolder::around(path) == nullptr) {
    for (const kernel::Casting casting : {kernel::kCastsSolid, kernel::kCastsLayer})
      file.add(stored::kTrees, casting, bvh->tracer(casting).store());
  }
  file.add(stored::kCosts, 0, estimate.costs);
  file.add(stored::kFindings, 0, findings);
  file.add(stored::kTrianglePlans, 0, survey.triangles);
  if (is_whole) file.add(stored::kSeenPoints, 0, find_seen_points(mesh, world));
  file.add(stored::kTurnedVertices, 0, sides.vertices);
  file.add(stored::kSurveyScale, 0, std::vector{survey.scale});
  file.add(stored::kBlocks, 0, blocked.table.blocks);
  for (size_t b = 0; b < blocked.triangles.size(); ++b) {
    file.add(stored::kBlockTriangles, b, blocked.triangles[b]);
    if (const Block& block = blocked.table.blocks[b]; block.fit == Fit::kSurface)
      file.add(stored::kSeenAreas, b,
               std::span(survey.seen_areas).subspan(block.first_site, block.rows.count));
  }
  file.commit();
  inputs.keep_scene(std::move(scene), std::move(bvh));
  return crossings.rays + survey.rays + coarse.rays + estimate.rays;
}

}  // namespace vbake
