#include "commands/bake_workload.h"

#include "cluster/coordinator.h"
#include "commands/bake_files.h"
#include "commands/spec_codec.h"
#include "commands/write_stage.h"

namespace vbake {
namespace {

constexpr double kSamplesPerCoreSecond = 600e3;

// In units of tracing one sample from every site.
double estimate_cost(const BakeJob& job, Pass pass) {
  if (pass.kind == PassKind::kTrace) return job.settings.samples + 1;
  return pass.kind == PassKind::kBounce ? 0.5 + job.settings.samples / 100.0 : 3;
}

bool uses_device(Pass pass) {
  return pass.kind == PassKind::kTrace || pass.kind == PassKind::kBounce;
}

}  // namespace

PreparedScene prepare_bake(const Scene& asset, const Settings& settings) {
  PreparedScene scene{prepare_scene(asset, settings), {}};
  if (settings.wants(Output::kVisibility)) scene.viewed = prepare_cull(asset, settings);
  return scene;
}

double guess_core_seconds(const KernelScene& scene, const Settings& settings) {
  return static_cast<double>(scene.mesh.vertex_surfaces.size()) * settings.samples /
         kSamplesPerCoreSecond;
}

BakeWorkload::BakeWorkload(const PreparedScene& prepared, const Settings& settings,
                           const WorkFolders& folders, const RunOptions& options,
                           const Path& subject)
    : scene_(&prepared.lit) {
  // Not in braces: should it throw there, GCC 12 would destroy the members before it twice.
  order_.devices = choose_devices(options);
  order_.subject = subject;
  const KernelScene& scene = prepared.lit;
  order_.job = {settings,
                options.chosen_isa(),
                folders.work(),
                folders.scratch(),
                options.chosen_shards(guess_core_seconds(scene, settings)),
                digest_scene(scene),
                scene.constants,
                scene.group_names,
                order_.devices.identity};
  if (!prepared.viewed) return;
  order_.cull = plan_cull(*prepared.viewed, settings.cull, folders, options, {true, false});
  cull_.emplace(*order_.cull, &*prepared.viewed);
}

BakeWorkload::BakeWorkload(BakeOrder order) : order_(std::move(order)) {
  if (order_.cull) cull_.emplace(*order_.cull, nullptr);
}

void BakeWorkload::add_delivery(const BakeRequest& request, const Bytes& source) {
  order_.delivery = {with_absolute_paths(request), key_of_source(source)};
  order_.delivery->request.run = {};
  source_ = &source;
}

// A worker may mount the work folder somewhere else.
Bytes BakeWorkload::order() const {
  BakeOrder order = order_;
  order.job.work = order.job.scratch = Path();
  if (order.cull) order.cull->work = order.cull->scratch = Path();
  return encode_order(order);
}

std::unique_ptr<Workload> open_bake(const Bytes& order, const Path& work) {
  auto decoded = decode_order<BakeOrder>(order);
  decoded.job.work = decoded.job.scratch = work;
  if (decoded.cull) decoded.cull->work = decoded.cull->scratch = work;
  return std::make_unique<BakeWorkload>(std::move(decoded));
}

// Each pass reads all files of the passes before it.
Stage BakeWorkload::plan_stage(Pass pass, const Stages& earlier) const {
  const BakeJob& job = order_.job;
  Stage stage{pass.name()};
  stage.add_tasks(job.shards_of(pass), job.file_of(pass).parent_path());
  stage.ingredients = job.ingredients_of(pass);
  stage.task_cost = estimate_cost(job, pass) / job.shards_of(pass);
  stage.uses_device = uses_device(pass);
  stage.is_result = pass.kind == PassKind::kConsolidate;
  if (earlier.empty()) stage.inputs = {job.scene_file()};
  for (const Stage& before : earlier)
    std::ranges::copy(before.outputs(), std::back_inserter(stage.inputs));
  return stage;
}

Stages BakeWorkload::stages(const Path& job_folder) const {
  Stages stages;
  for (const Pass pass : order_.job.passes()) stages.push_back(plan_stage(pass, stages));
  if (cull_) cull_->add_to(stages);
  if (order_.delivery) {
    stages.push_back(plan_delivery(job_folder, stages,
                                   source_file(order_.job.work, order_.delivery->source_key),
                                   order_.delivery->request.output_files()));
  }
  return stages;
}

void BakeWorkload::publish(const Stages& missing) {
  const BakeJob& job = order_.job;
  const bool needs_setup = !missing.empty() && missing.front().pass == Pass().name();
  if (scene_ != nullptr && needs_setup && !is_whole_pass_file(job.scene_file())) {
    PassWriter file(job.scene_file());
    add_scene(file, *scene_);
    file.commit();
  }
  if (cull_) cull_->publish(missing);
  if (source_ != nullptr) publish_source(job.work, *source_);
}

uint64_t BakeWorkload::run(const Task& task, const TaskProgress& progress) {
  if (cull_ && CullStages::has(task)) return cull_->run(task, progress);
  for (const Pass pass : order_.job.passes()) {
    if (pass.name() != task.pass) continue;
    try {
      return run_pass(pass, task.shard, progress);
    } catch (...) {
      inputs_.reset();  // what it holds may be what failed
      throw;
    }
  }
  deliver(task);
  return 0;
}

uint64_t BakeWorkload::run_pass(Pass pass, uint32_t shard, const TaskProgress& progress) {
  const BakeJob& job = order_.job;
  kernel::require_isa(job.isa);
  if (!inputs_) inputs_.emplace(job);
  if (uses_device(pass) && inputs_->devices().empty())
    inputs_->set_devices(order_.devices.open(job.isa));
  switch (pass.kind) {
    case PassKind::kSetup:
      return run_setup(
          scene_ != nullptr ? *scene_ : read_scene(PassReader(job.scene_file()), job.constants),
          *inputs_);
    case PassKind::kTrace:
      return run_trace(*inputs_, shard, progress);
    case PassKind::kBounce:
      run_bounce(*inputs_, pass.bounce, shard);
      break;
    case PassKind::kConsolidate:
      run_consolidate(*inputs_);
      inputs_.reset();
      break;
  }
  return 0;
}

Consolidated BakeWorkload::read_result() const {
  Consolidated result = read_consolidated(order_.job);
  if (!cull_) return result;
  const Culled culled = cull_->read_result();
  result.data[name_of(Output::kVisibility)] = culled.visibility();
  result.noise[name_of(Output::kVisibility)] = culled.visibility_noise();
  return result;
}

void BakeWorkload::collect() {
  if (!order_.delivery) result_ = read_result();
}

// The outputs need the asset alone, without its sky and its blockers.
void BakeWorkload::deliver(const Task& task) const {
  const auto& [request, source_key] = *order_.delivery;
  const Asset asset = reload_asset(
      read_bytes_of_pass_file(source_file(order_.job.work, source_key)), request.load.state);
  const KernelScene scene = prepare_scene(asset.scene, request.settings);
  const JobFolder folder(task.output.parent_path());
  const Bake bake = make_bake(scene, read_result(), order_.devices, order_.job.isa,
                              sum_records(folder, folder.read_manifest().value_or(Manifest())));
  Written written = write_outputs(request, {asset, order_.job.settings, scene}, bake);
  written.notes.insert(written.notes.end(), bake.notes.begin(), bake.notes.end());
  finish_delivery(task, written.notes);
}

}  // namespace vbake
