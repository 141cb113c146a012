#include "commands/bake.h"

#include <fmt/core.h>

#include "bake/parallel.h"
#include "cluster/coordinator.h"
#include "commands/bake_files.h"
#include "commands/bake_workload.h"

namespace vbake {
namespace {

Settings load_settings(const BakeRequest& request, std::vector<std::string>& notes) {
  Settings settings = request.settings;
  if (request.sky) load_sky(*request.sky, settings);
  if (request.views && settings.wants(Output::kVisibility))
    load_views(*request.views, settings.cull);
  for (const Path& path : request.blockers) {
    const LoadOptions options{request.load.root,
                              {},
                              request.load.z_up && !is_gltf_file(path),
                              request.load.crease_degrees};
    Asset blocker = load_asset(path, options);
    require_outputs(request.output_files(), blocker.files);
    const auto scene = std::make_shared<Scene>(std::move(blocker.scene));
    for (const std::string& note : scene->notes)
      notes.push_back(fmt::format("its blocker {}: {}", path.string(), note));
    settings.blockers.push_back({path.filename(), scene});
  }
  return settings;
}

}  // namespace

BakeReport bake_file(const BakeRequest& request) { return LoadedBake(request).bake(request.run); }

LoadedBake::LoadedBake(BakeRequest request) : request_(std::move(request)) {
  validate(request_);
  if (request_.run.threads > 0) set_thread_count(static_cast<int>(request_.run.threads));
  const Timed loading(SpanKind::kTask, "load");
  std::vector<std::string> notes;
  {
    const Timed reading(SpanKind::kIo, request_.input.filename());
    asset_ = load_asset(request_.input, request_.load);
    require_outputs(request_.output_files(), asset_.files);
    settings_ = load_settings(request_, notes);
  }
  const Scene& scene = asset_.scene;
  tell(notes);
  tell(scene.notes);
  scene_ = prepare_bake(scene, settings_);
  tell(scene_.lit.notes);
  if (std::ranges::any_of(request_.outputs, is_export_file))
    validate(request_.export_options, output_names(settings_, scene_.lit.group_names), scene);
  report_.vertices = scene.positions.size();
  report_.triangles = scene.triangles.size();
  report_.parts = scene.parts.size();
  load_seconds_ = whole_.seconds();
}

double LoadedBake::guess_core_seconds() const {
  return vbake::guess_core_seconds(scene_.lit, settings_);
}

BakeReport LoadedBake::bake(const RunOptions& options) {
  const WorkFolders folders(options);
  BakeWorkload workload(scene_, settings_, folders, options, canonical_name(request_.input));
  if (options.hands_over()) workload.add_delivery(request_, asset_.glb);
  Execution& execution = report_.execution = execute(workload, folders, options);
  execution.times.insert(execution.times.begin(), {"load", load_seconds_});
  report_.device = workload.devices().label;
  if (!options.hands_over()) {
    const Stopwatch stopwatch;
    const Timed writing(SpanKind::kTask, "write");
    const Bake bake = make_bake(scene_.lit, std::move(workload.result()), workload.devices(),
                                options.chosen_isa(), execution);
    const Written written = write_outputs(request_, {asset_, settings_, scene_.lit}, bake);
    execution.times.push_back({"write", stopwatch.seconds()});
    report_.ground_shadow = written.ground_shadow;
    tell(written.notes);
    tell(bake.notes);
  }
  report_.critical_path = write_trace_if_asked(options, recording_, execution.workers);
  report_.seconds = whole_.seconds();
  return report_;
}

BakeReport LoadedBake::leave_as_job(const RunOptions& options) {
  const WorkFolders folders(options);
  BakeWorkload workload(scene_, settings_, folders, options, canonical_name(request_.input));
  workload.add_delivery(request_, asset_.glb);
  Stages missing;
  report_.execution = leave_for_farm(workload, folders.work(), missing);
  report_.device = workload.devices().label;
  report_.seconds = whole_.seconds();
  return report_;
}

void LoadedBake::tell(const std::vector<std::string>& notes) {
  report_.notes.insert(report_.notes.end(), notes.begin(), notes.end());
  if (request_.note) std::ranges::for_each(notes, request_.note);
}

}  // namespace vbake
