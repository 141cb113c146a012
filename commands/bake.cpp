#include "commands/bake.h"

#include <fmt/core.h>

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "cluster/coordinator.h"
#include "cluster/pass_stages.h"
#include "commands/bake_files.h"
#include "commands/refine_workload.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

// Reads the files that the settings name, and returns the notes on them.
std::vector<std::string> load_named_files(BakeRequest& request) {
  Settings& settings = request.settings;
  load_sky_picture(settings);
  if (const auto& sky = settings.sky_picture)
    request.named_files["sky"] =
        Digest().add_value(sky->content->width).add(sky->content->rgb).hex();
  if (settings.wants(kVisibility) && settings.views) {
    load_views(settings);
    request.named_files["views"] = Digest().add(read_file(settings.views->path)).hex();
  }
  std::vector<std::string> notes;
  for (auto& [path, content] : settings.blockers) {
    LoadOptions options = settings.load;
    options.state = {};
    options.z_up = options.z_up && !is_gltf_file(path);
    if (states_units(path)) options.scale = 1;
    Asset blocker = load_asset(path, options);
    request.require_outputs_apart_from(blocker.files);
    std::string& digest = request.named_files["blocker"];
    digest = Digest().add(digest).add(blocker.glb).hex();
    content = std::make_shared<Scene>(std::move(blocker.scene));
    for (const std::string& note : content->notes)
      notes.push_back(fmt::format("its blocker {}: {}", path.string(), note));
  }
  return notes;
}

}  // namespace

BakeReport bake_file(const BakeRequest& request) { return LoadedBake(request).bake(request.run); }

Bake bake_scene(const Scene& scene, Settings settings, const RunOptions& options) {
  validate(options);
  if (options.hands_over()) reject("only a bake of a file can be detached or planned");
  if (settings.refine.amount > 0) reject("only a bake of a file can be refined");
  if (options.threads > 0) set_thread_count(static_cast<int>(options.threads));
  choose_samples(settings, scene.positions.size());
  const PreparedScene prepared = prepare_bake(scene, settings);
  Bake bake = run_bake({}, prepared, settings, options);
  bake.notes.insert(bake.notes.begin(), prepared.traced.notes.begin(), prepared.traced.notes.end());
  return bake;
}

LoadedBake::LoadedBake(BakeRequest request) : request_(std::move(request)) {
  validate(request_);
  if (request_.run.threads > 0) set_thread_count(static_cast<int>(request_.run.threads));
  early_devices_ = open_devices_early(request_.settings, request_.run);
  const Timed loading(SpanKind::kTask, "load");
  std::vector<std::string> notes;
  {
    const Timed reading(SpanKind::kIo, request_.input.filename());
    const LoadOptions& options = request_.settings.load;
    asset_ = request_.meshes ? load_meshes(*request_.meshes, options)
                             : load_asset(request_.input, options);
    request_.require_outputs_apart_from(asset_.files);
    notes = load_named_files(request_);
  }
  const Scene& scene = asset_.scene;
  add_notes(notes);
  add_notes(scene.notes);
  are_samples_given_ = request_.settings.samples.has_value();
  choose_samples(request_.settings, scene.positions.size());
  scene_ = prepare_bake(scene, request_.settings);
  add_notes(scene_.traced.notes);
  if (std::ranges::any_of(request_.outputs, is_export_file)) {
    std::set<std::string> names;
    for (const Dataset& dataset : list_datasets(request_.settings, scene_.traced.group_names))
      names.insert(dataset.name);
    names.erase(name_of_group(kSunGroup));
    validate(request_.export_options, names, asset_);
  }
  count_mesh();
  before_.times.push_back({"load", stopwatch_.seconds()});
}

// Returns the options for the bake that follows. A job that is handed over cannot be planned until
// its mesh is known, so that is refined in this process.
RunOptions LoadedBake::refine(const RunOptions& options, bool is_handed_over) {
  Settings& settings = request_.settings;
  Scene& scene = asset_.scene;
  if (settings.refine.for_asset_of(scene.positions.size()) == 0) return options;
  RunOptions own = with_progress_within(options, 0, kRefinesShareOfProgress);
  if (is_handed_over) {
    own.isa = options.chosen_isa();
    own.executor = Executor::kInline;
    own.detach = false;
  }
  const Refined refined =
      run_refine_job(canonical_name(request_.input),
                     prepare_refinement(scene, std::move(scene_.traced), settings), settings, own);
  add_notes(refined.execution.describe_faults());
  refinement_file_ = refined.file;
  Execution earlier = std::exchange(before_, refined.execution);
  before_.add_earlier(earlier);
  // What such a job reports as run are the tasks that it has left to others.
  if (is_handed_over) before_.tasks_reused += std::exchange(before_.tasks_run, 0);

  const Timed loading(SpanKind::kTask, "load");
  apply_refinement(refined.refinement, scene);
  if (!are_samples_given_) settings.samples.reset();
  choose_samples(settings, scene.positions.size());
  scene_ = prepare_bake(scene, settings);
  count_mesh();
  return with_progress_within(options, kRefinesShareOfProgress, 1);
}

void LoadedBake::count_mesh() {
  const Scene& scene = asset_.scene;
  report_.vertices = scene.positions.size();
  report_.new_vertices = scene.new_vertices.size();
  report_.triangles = scene.triangles.size();
  report_.parts = scene.parts.size();
}

std::optional<Bake> LoadedBake::update(const RunOptions& options) {
  if (!request_.update) return {};
  UpdateReport& report = report_.update.emplace();
  std::optional<Bake> bake =
      try_update(request_, options, {asset_.scene, scene_, are_samples_given_, early_devices_},
                 report, before_);
  if (!bake) add_notes({"everything is baked, since " + report.why_whole});
  count_mesh();
  return bake;
}

double LoadedBake::estimate_core_seconds() const {
  return vbake::estimate_core_seconds(scene_.traced, request_.settings);
}

BakeReport LoadedBake::bake(const RunOptions& asked) {
  std::optional<Bake> updated = update(asked);
  const RunOptions options = updated ? asked : refine(asked, asked.hands_over());
  if (options.hands_over()) {
    const WorkFolders folders(options);
    report_.execution =
        execute(plan_with_write_task(folders.paths(), options), folders.work(), options);
    add_notes(report_.execution.describe_faults());
    report_.execution.add_earlier(before_);
  } else {
    Bake bake = updated ? std::move(*updated)
                        : run_bake(canonical_name(request_.input), scene_, request_.settings,
                                   options, std::move(early_devices_));
    bake.execution.add_earlier(before_);
    const Stopwatch stopwatch;
    const Timed writing(SpanKind::kTask, "write");
    const Written written = write_outputs(request_, asset_, scene_.traced, bake);
    if (request_.returns_result)
      report_.result = std::make_shared<Result>(take_result(request_, asset_, scene_.traced, bake));
    report_.execution = std::move(bake.execution);
    report_.execution.times.push_back({"write", stopwatch.seconds()});
    report_.device = bake.devices.label();
    report_.ground_shadow = written.ground_shadow;
    add_notes(written.notes);
    add_notes(bake.notes);
  }
  report_.critical_path = write_trace_if_asked(options, recording_, report_.execution.workers);
  report_.seconds = stopwatch_.seconds();
  return report_;
}

BakeReport LoadedBake::leave_as_job(const RunOptions& options) {
  refine(options, true);
  const WorkFolders folders(options);
  report_.execution = leave_for_farm(plan_with_write_task(folders.paths(), options));
  report_.execution.add_earlier(before_);
  report_.seconds = stopwatch_.seconds();
  return report_;
}

Workload LoadedBake::plan_with_write_task(const JobPaths& paths, const RunOptions& options) {
  BakeSpec spec =
      plan_bake(canonical_name(request_.input), scene_, request_.settings, paths, options);
  const ChosenDevices devices = choose_devices(spec.job, scene_.traced, options);
  spec.settle_devices(devices.choice);
  add_notes(devices.notes);
  spec.add_write_task(request_, asset_.glb);
  spec.refinement = refinement_file_;
  report_.device = spec.job.devices.label();
  return make_bake_workload(spec, scene_, {}, &asset_.glb);
}

void LoadedBake::add_notes(const std::vector<std::string>& notes) {
  report_.notes.insert(report_.notes.end(), notes.begin(), notes.end());
  if (request_.note) std::ranges::for_each(notes, request_.note);
}

}  // namespace vbake
