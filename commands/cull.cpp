#include "commands/cull.h"

#include <list>

#include "bake/cull/cull_outputs.h"
#include "bake/parallel.h"
#include "bake/result/result_file.h"
#include "cluster/coordinator.h"
#include "cluster/pass_stages.h"
#include "cluster/stopwatch.h"
#include "commands/spec_codec.h"
#include "commands/write_stage.h"
#include "io/bad_input.h"
#include "io/gltf/gltf.h"
#include "io/temporary.h"

namespace vbake {

struct CullSpec {
  Path subject;
  CullJob job;

  // Set only for a detached or planned job, whose write task writes the user's files.
  std::optional<CullRequest> to_write{};
  std::string source_key{};
  std::vector<Camera> listed_views{};
};

}  // namespace vbake

VBAKE_SPEC_FIELDS(vbake::Camera, name, position, forward, up, fov, height, aspect, near, far);
VBAKE_SPEC_FIELDS(vbake::CullRequest, input, settings, outputs, view, occluders, strip, run);
VBAKE_SPEC_FIELDS(vbake::CullSpec, subject, job, to_write, source_key, listed_views);

namespace vbake {
namespace {

void validate_cull(const CullRequest& request) {
  validate(request.settings);
  validate(request.run);
  for (const Path& output : request.outputs) {
    const std::string extension = extension_of(output);
    if (extension != ".json" && extension != ".h5" && extension != ".png")
      reject("{}: an output's name must end in .json, .h5 or .png", output.string());
    // One config file serves both `bake` and `cull`, and its `output` is most likely the bake's.
    if (extension == ".h5" && is_result_file(output))
      reject("{}: it is a bake's result, which cull does not replace", output.string());
  }
  for (const std::optional<Path>& glb : {request.occluders, request.strip}) {
    if (glb && extension_of(*glb) != ".glb") reject("{}: its name must end in .glb", glb->string());
  }
  std::vector<Path> inputs{request.input};
  if (request.settings.views) inputs.push_back(request.settings.views->path);
  require_outputs(request.output_files(), request.run, inputs);
}

size_t choose_depth_view(const CullRequest& request, const CullScene& scene) {
  return request.view.empty() ? 0 : choose_camera(scene.view_names, request.view);
}

void write_cull_outputs(const CullRequest& request, const CullJob& job, const Asset& asset,
                        const CullScene& scene, CullReport& report) {
  const Culled culled = read_culled(job.result_file());
  for (const ViewCounts& view : culled.views) {
    report.visible += view.visible;
    report.outside += view.outside;
    report.occluded += view.occluded;
  }
  std::list<StagedFile> staged;
  for (const Path& output : request.outputs) {
    const Path& path = staged.emplace_back(output).path();
    if (extension_of(output) == ".json")
      write_file(path, as_bytes(cull_as_json(asset.scene, scene, culled)));
    if (extension_of(output) == ".h5") write_cull_as_hdf5(path, asset.scene, scene, culled);
    if (extension_of(output) == ".png")
      write_file(path, encode_png(draw_depth_picture(scene, choose_depth_view(request, scene),
                                                     buffer_options(job.settings, job.isa))));
  }
  if (request.occluders)
    write_file(staged.emplace_back(*request.occluders).path(),
               encode_glb(extract_occluders(asset.scene, scene)));
  if (request.strip) {
    const Stripped stripped = strip_triangles(asset, culled.seen_triangles);
    write_file(staged.emplace_back(*request.strip).path(), stripped.glb);
    report.stripped = stripped.removed;
    report.notes.insert(report.notes.end(), stripped.notes.begin(), stripped.notes.end());
  }
  for (StagedFile& file : staged) file.commit();
}

void add_write_task(CullRequest request, const Bytes& source, CullSpec& spec) {
  for (Path& output : request.outputs) output = std::filesystem::absolute(output);
  for (std::optional<Path>* path : {&request.occluders, &request.strip}) {
    if (*path) *path = std::filesystem::absolute(**path);
  }
  request.run = {};
  if (request.settings.views) spec.listed_views = *request.settings.views->content;
  spec.to_write = std::move(request);
  spec.source_key = key_of_source(source);
}

// A worker has neither `scene` nor `source`, and reads them from the work folder.
void add_stages(Workload& workload, const CullSpec& spec, const CullScene* scene,
                const Bytes* source) {
  workload.stages = make_cull_stages(spec.job, scene);
  workload.collect = [result = spec.job.result_file()] { read_culled(result); };
  if (!spec.to_write) return;
  const auto write = [spec](const Bytes& glb) {
    CullRequest request = spec.to_write.value();
    if (auto& views = request.settings.views)
      views->content = std::make_shared<std::vector<Camera>>(spec.listed_views);
    const Asset asset = reload_asset(glb, request.settings.load.state);
    CullReport report;
    write_cull_outputs(request, spec.job, asset, prepare_cull(asset.scene, request.settings),
                       report);
    return Written{report.notes};
  };
  add_write_stage(workload, spec.source_key, source, spec.to_write->output_files(), write);
}

}  // namespace

Workload open_cull_workload(const JobSpec& stored, const Path& work) {
  auto spec = decode_spec<CullSpec>(stored.bytes);
  spec.job.paths = {work, work};
  Workload workload(stored, spec.subject, work);
  add_stages(workload, spec, nullptr, nullptr);
  return workload;
}

std::vector<Path> CullRequest::output_files() const {
  std::vector<Path> files = outputs;
  if (occluders) files.push_back(*occluders);
  if (strip) files.push_back(*strip);
  return files;
}

CullReport cull_file(CullRequest request) {
  const Stopwatch stopwatch;
  const Recording recording;
  validate_cull(request);
  if (request.run.threads > 0) set_thread_count(static_cast<int>(request.run.threads));
  std::optional<Timed> step(std::in_place, SpanKind::kTask, "load");
  load_views(request.settings);
  const Settings& settings = request.settings;
  const Asset asset = load_asset(request.input, settings.load);
  require_outputs(request.output_files(), asset.files);
  const CullScene scene = prepare_cull(asset.scene, settings, request.strip.has_value());
  choose_depth_view(request, scene);
  step.reset();

  CullReport report;
  report.parts = asset.scene.parts.size();
  report.triangles = asset.scene.triangles.size();
  report.occluders = scene.count_occluders();
  report.views = scene.views.size();
  report.notes = asset.scene.notes;
  report.notes.insert(report.notes.end(), scene.notes.begin(), scene.notes.end());

  const WorkFolders folders(request.run);
  CullSpec spec{canonical_name(request.input),
                plan_cull_job(scene, settings, folders.paths(), request.run,
                              {.triangles = request.strip.has_value()})};
  if (request.run.hands_over()) add_write_task(request, asset.glb, spec);
  Workload workload({kCullKind, encode_spec(spec)}, spec.subject, spec.job.paths.scratch);
  add_stages(workload, spec, &scene, &asset.glb);
  report.execution = execute(workload, folders.work(), request.run);
  std::ranges::move(report.execution.describe_faults(), std::back_inserter(report.notes));
  if (!request.run.hands_over()) {
    const Timed writing(SpanKind::kTask, "write");
    write_cull_outputs(request, spec.job, asset, scene, report);
  }
  report.critical_path = write_trace_if_asked(request.run, recording, report.execution.workers);
  report.seconds = stopwatch.seconds();
  return report;
}

}  // namespace vbake
