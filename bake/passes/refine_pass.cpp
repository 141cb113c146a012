#include "bake/passes/refine_pass.h"

#include "bake/settings/outputs.h"

namespace vbake {
namespace {

constexpr const char* kAssetTriangles = "asset triangles";
constexpr const char* kRefinedParts = "parts";
constexpr const char* kSourceUses = "uses";
constexpr const char* kNewVertices = "new vertices";

RefineInput read_refine_input(const RefineJob& job) {
  const PassReader file(job.input_file());
  return {read_scene(file, job.constants), file.read<glm::uvec3>(kAssetTriangles),
          file.read<RefinedPart>(kRefinedParts), file.read<SourceUse>(kSourceUses)};
}

}  // namespace

RefineJob plan_refine_job(const RefineInput& input, const Settings& settings, const JobPaths& paths,
                          kernel::Isa isa) {
  const RefineOptions options{settings.refine.for_asset_of(input.scene.mesh.vertex_surfaces.size()),
                              settings.sky * settings.sky_intensity, trace_needs(settings).bounces,
                              settings.fit != Fit::kSurface, isa};
  RefineJob job{options, paths, digest_scene(input.scene), CacheKey::of_method(),
                input.scene.constants};
  job.input.set_digest("the triangles", Digest().add(input.triangles));
  job.input.set_digest("what may be refined", Digest().add(input.parts).add(input.uses));
  // Probes have rows of their own, whatever the bands and the outputs.
  job.constants.row = {};
  store(glm::vec3(0), job.constants.sky_color);

  job.key.add(job.input);
  job.key.set("pass", kRefinePass);
  job.key.set("--isa", kernel::name_of(isa));
  job.key.set("--outputs", options.does_light_count ? "light" : "occlusion");
  job.key.set("--fit", options.does_hidden_count ? "point or area" : "surface");
  job.key.set("--bounces", std::to_string(job.constants.bounces));
  job.key.set_digest("the sky", Digest().add_value(options.sky));
  job.key.set_digest("the ground", Digest()
                                       .add_value(job.constants.has_ground)
                                       .add_value(job.constants.ground_height)
                                       .add_value(job.constants.ground_albedo));
  job.key.set_catch_all(Digest().add_value(job.constants));
  job.key.add_settings(settings, KeyedFrom::kRefine);
  return job;
}

void publish_refine_input(const RefineJob& job, const RefineInput& input) {
  if (is_intact_pass_file(job.input_file())) return;
  PassWriter file(job.input_file());
  add_scene(file, input.scene);
  file.add(kAssetTriangles, 0, input.triangles);
  file.add(kRefinedParts, 0, input.parts);
  file.add(kSourceUses, 0, input.uses);
  file.commit();
}

uint64_t run_refine(const RefineJob& job, const RefineInput* input, const TaskProgress& progress) {
  kernel::require_isa(job.options.isa);
  const auto [refinement, rays] = choose_new_vertices(
      input != nullptr ? *input : read_refine_input(job), job.options, progress);
  PassWriter file(job.result_file());
  file.add(kNewVertices, 0, refinement.vertices);
  file.add(stored::kTriangles, 0, refinement.triangles);
  file.commit();
  return rays;
}

Refinement read_refinement(const Path& result_file) {
  const PassReader file(result_file);
  return {file.read<NewVertex>(kNewVertices), file.read<glm::uvec3>(stored::kTriangles)};
}

}  // namespace vbake
