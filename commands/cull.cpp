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

namespace vbake {

struct CullOrder {
  Path subject;
  CullJob job;
  std::optional<CullRequest> delivery;  // for a last task that writes the outputs
  std::string source_key;
  std::vector<Camera> listed_views;
};

}  // namespace vbake

VBAKE_ORDER_FIELDS(vbake::Camera, name, position, forward, up, fov, height, aspect, near, far);
VBAKE_ORDER_FIELDS(vbake::CullRequest, input, load, views, settings, outputs, view, occluders,
                   strip, run);
VBAKE_ORDER_FIELDS(vbake::CullOrder, subject, job, delivery, source_key, listed_views);

namespace vbake {
namespace {

void validate_cull(const CullRequest& request) {
  validate(request.settings);
  validate(request.load);
  validate(request.run);
  for (const Path& output : request.outputs) {
    const std::string extension = extension_of(output);
    if (extension != ".json" && extension != ".h5" && extension != ".png")
      reject("{}: an output's name must end in .json, .h5 or .png", output.string());
    // One config file serves both subcommands, and its `output` is most likely the bake's.
    if (extension == ".h5" && is_result_file(output))
      reject("{}: it is a bake's result, which cull does not replace", output.string());
  }
  for (const std::optional<Path>& glb : {request.occluders, request.strip}) {
    if (glb && extension_of(*glb) != ".glb") reject("{}: its name must end in .glb", glb->string());
  }
  std::vector<Path> inputs{request.input};
  if (request.views) inputs.push_back(*request.views);
  require_outputs(request.output_files(), request.run, inputs);
}

size_t view_to_picture(const CullRequest& request, const CullScene& scene) {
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
      write_file(path, encode_png(draw_depth_picture(scene, view_to_picture(request, scene),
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

class CullWorkload : public Workload {
 public:
  // In the process that loaded the asset, both are given, and must outlive it.
  CullWorkload(CullOrder order, const CullScene* scene, const Bytes* source)
      : order_(std::move(order)), stages_(order_.job, scene), source_(source) {}

  std::string kind() const override { return "cull"; }
  Path subject() const override { return order_.subject; }

  Bytes order() const override {
    CullOrder order = order_;
    order.job.work = order.job.scratch = Path();
    return encode_order(order);
  }

  Stages stages(const Path& job_folder) const override {
    Stages stages;
    stages_.add_to(stages);
    if (order_.delivery)
      stages.push_back(
          plan_delivery(job_folder, stages, source_path(), order_.delivery->output_files()));
    return stages;
  }

  void publish(const Stages& missing) override {
    stages_.publish(missing);
    if (source_ != nullptr && order_.delivery) publish_source(order_.job.work, *source_);
  }

  uint64_t run(const Task& task, const TaskProgress& progress) override {
    if (CullStages::has(task)) return stages_.run(task, progress);
    CullRequest request = order_.delivery.value();
    if (request.views)
      request.settings.cull.views = {"",
                                     std::make_shared<std::vector<Camera>>(order_.listed_views)};
    const Asset asset = reload_asset(read_bytes_of_pass_file(source_path()), request.load.state);
    CullReport report;
    write_cull_outputs(request, order_.job, asset, prepare_cull(asset.scene, request.settings),
                       report);
    finish_delivery(task, report.notes);
    return 0;
  }

  void collect() override { stages_.read_result(); }

 private:
  Path source_path() const { return source_file(order_.job.work, order_.source_key); }

  CullOrder order_;
  CullStages stages_;
  const Bytes* source_;
};

void add_cull_delivery(CullRequest request, const Bytes& source, CullOrder& order) {
  for (Path& output : request.outputs) output = std::filesystem::absolute(output);
  for (std::optional<Path>* path : {&request.occluders, &request.strip}) {
    if (*path) *path = std::filesystem::absolute(**path);
  }
  request.run = {};
  order.delivery = std::move(request);
  order.source_key = key_of_source(source);
  if (order.job.settings.views) order.listed_views = *order.job.settings.views->content;
}

}  // namespace

std::unique_ptr<Workload> open_cull(const Bytes& order, const Path& work) {
  auto decoded = decode_order<CullOrder>(order);
  decoded.job.work = decoded.job.scratch = work;
  return std::make_unique<CullWorkload>(std::move(decoded), nullptr, nullptr);
}

std::vector<Path> CullRequest::output_files() const {
  std::vector<Path> files = outputs;
  if (occluders) files.push_back(*occluders);
  if (strip) files.push_back(*strip);
  return files;
}

CullReport cull_file(const CullRequest& request) {
  const Stopwatch stopwatch;
  const Recording recording;
  validate_cull(request);
  if (request.run.threads > 0) set_thread_count(static_cast<int>(request.run.threads));
  std::optional<Timed> step(std::in_place, SpanKind::kTask, "load");
  Settings settings = request.settings;
  if (request.views) load_views(*request.views, settings.cull);
  const Asset asset = load_asset(request.input, request.load);
  require_outputs(request.output_files(), asset.files);
  const CullScene scene = prepare_cull(asset.scene, settings, request.strip.has_value());
  view_to_picture(request, scene);
  step.reset();

  CullReport report;
  report.parts = asset.scene.parts.size();
  report.triangles = asset.scene.triangles.size();
  report.occluders = scene.count_occluders();
  report.views = scene.views.size();
  report.notes = asset.scene.notes;
  report.notes.insert(report.notes.end(), scene.notes.begin(), scene.notes.end());

  const WorkFolders folders(request.run);
  CullOrder order{
      canonical_name(request.input),
      plan_cull(scene, settings.cull, folders, request.run, {false, request.strip.has_value()}),
      {},
      "",
      {}};
  if (request.run.hands_over()) add_cull_delivery(request, asset.glb, order);
  CullWorkload workload(order, &scene, &asset.glb);
  report.execution = execute(workload, folders, request.run);
  if (!request.run.hands_over()) {
    const Timed writing(SpanKind::kTask, "write");
    write_cull_outputs(request, order.job, asset, scene, report);
  }
  report.critical_path = write_trace_if_asked(request.run, recording, report.execution.workers);
  report.seconds = stopwatch.seconds();
  return report;
}

}  // namespace vbake
