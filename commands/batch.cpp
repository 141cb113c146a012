#include "commands/batch.h"

#include "bake/compare/digest.h"
#include "bake/parallel.h"
#include "cluster/coordinator.h"
#include "cluster/counters_json.h"
#include "cluster/lease.h"
#include "commands/spec_codec.h"
#include "commands/write_stage.h"
#include "io/bad_input.h"
#include "io/process.h"
#include "io/temporary.h"

namespace vbake {

struct BatchSpec {
  BatchRequest request;  // without its assets
  SpecJson assets;       // a task decodes only its own
  std::string run_name;  // makes each run a new job, since the assets may have changed
};

}  // namespace vbake

VBAKE_SPEC_FIELDS(vbake::BatchRequest, file, assets, run, shard_above);
VBAKE_SPEC_FIELDS(vbake::BatchSpec, request, assets, run_name);
VBAKE_SPEC_FIELDS(vbake::RerunReason, pass, tasks, cause);
VBAKE_SPEC_FIELDS(vbake::PassTime, pass, seconds, rays);

// Only what a batch reports of an asset.
template <>
struct nlohmann::adl_serializer<vbake::BakeReport> {
  static auto fields_of(auto& r) {
    auto& e = r.execution;
    return std::tie(r.vertices, r.new_vertices, r.triangles, r.parts, r.seconds, r.device, r.notes,
                    r.ground_shadow, e.tasks_run, e.tasks_reused, e.retries, e.rays, e.device,
                    e.times, e.reasons);
  }
  static void to_json(vbake::SpecJson& packed, const vbake::BakeReport& report) {
    packed = fields_of(report);
  }
  static void from_json(const vbake::SpecJson& packed, vbake::BakeReport& report) {
    std::apply([&](auto&... fields) { vbake::unpack_fields(packed, fields...); },
               fields_of(report));
  }
};

VBAKE_SPEC_FIELDS(vbake::AssetReport, outcome, bake, host, sharded_job, failure, is_bad_input);

namespace vbake {
namespace {

constexpr size_t kMaxBatchAssets = 9999;  // task names have four digits
constexpr double kShardsPerLongBake = 4;  // shards for each `shard_above` core-seconds
constexpr double kMaxBatchShards = 64;

RunOptions options_for(const BakeRequest& asset, const Path& work) {
  RunOptions options;
  options.devices = asset.run.chosen_devices();
  options.kernel_dir = asset.run.kernel_dir;
  options.isa = asset.run.chosen_isa();
  options.work = work;
  return options;
}

// If it throws, `report` has the notes so far.
void bake_asset(const BatchRequest& batch, BakeRequest asset, const Path& work,
                const TaskProgress& progress, AssetReport& report) {
  asset.note = [&](const std::string& note) { report.bake.notes.push_back(note); };
  const RunOptions asked = asset.run;
  RunOptions& options = asset.run = options_for(asset, work);
  options.progress = [&](const std::string&, double done) { progress(done); };
  for (const Path& file : asset.output_files()) try_to_create_folders(file.parent_path());
  LoadedBake loaded(asset);
  const double relative_cost = loaded.estimate_core_seconds() / batch.shard_above;
  const bool is_sharded = relative_cost > 1 && batch.run.executor != Executor::kInline;
  if (is_sharded) {
    options.executor = batch.run.executor;
    options.jobs = batch.run.jobs;
    options.threads = batch.run.threads;
    options.shards = asked.shards.value_or(
        static_cast<uint32_t>(std::min(relative_cost * kShardsPerLongBake, kMaxBatchShards)));
  } else {
    options.scratch = batch.run.scratch.value_or(std::filesystem::temp_directory_path());
    options.retries = 0;
  }
  validate(options);
  // The scratch folder is created here so that a failure is retried rather than taken for bad
  // input: another node may have the disk.
  if (options.scratch) create_folders(*options.scratch);
  report.bake = is_sharded ? loaded.leave_as_job(options) : loaded.bake(options);
  const Execution& execution = report.bake.execution;
  report.outcome = execution.reasons.empty() ? AssetOutcome::kReused : AssetOutcome::kBaked;
  if (is_sharded) report.sharded_job = execution.job.filename();
}

Stage make_asset_stage(BatchSpec spec, const JobFolder& folder) {
  Stage stage{"asset"};
  stage.add_tasks(static_cast<uint32_t>(spec.assets.size()), folder.path());
  stage.run = [batch = std::make_shared<BatchSpec>(std::move(spec)), folder](
                  const Task& task, const TaskProgress& progress) {
    AssetReport report;
    try {
      bake_asset(batch->request, batch->assets.at(task.shard).get<BakeRequest>(), folder.work(),
                 progress, report);
    } catch (const BadInput& problem) {
      // Bad input is an outcome and not a failed task, since trying again would not help.
      report.failure = problem.what();
      report.is_bad_input = true;
      folder.log(task.name, report.failure);
    }
    report.host = host_name();
    write_bytes_as_pass_file(task.output, encode_spec(report));
    return TaskCounts{report.bake.execution.rays};
  };
  stage.uses_device = stage.is_result = true;
  return stage;
}

void require_distinct_outputs(const std::vector<BakeRequest>& assets) {
  std::map<Path, const BakeRequest*> users;
  for (const BakeRequest& asset : assets) users[canonical_name(asset.input)] = &asset;
  for (const BakeRequest& asset : assets) {
    if (asset.output_files().empty()) reject("{}: it has no output", asset.input.string());
    for (const Path& file : asset.output_files()) {
      const BakeRequest* other = users.try_emplace(canonical_name(file), &asset).first->second;
      if (other != &asset)
        reject(
            "{}: both {} and {} use it; put {{name}} into the outputs' names, and give each "
            "asset its own",
            file.string(), other->input.string(), asset.input.string());
    }
  }
}

BatchRequest prepare_batch(BatchRequest request) {
  if (request.assets.empty() || request.assets.size() > kMaxBatchAssets)
    reject("a batch has from 1 to {} assets, not {}", kMaxBatchAssets, request.assets.size());
  if (!(request.shard_above > 0)) reject("--shard-above must be above 0");
  if (request.run.hands_over()) reject("a batch waits for its tasks, so it cannot be detached");
  require_distinct_outputs(request.assets);
  if (request.run.trace) {
    std::vector<Path> inputs{request.file};
    for (const BakeRequest& asset : request.assets) inputs.push_back(asset.input);
    require_outputs({*request.run.trace}, inputs);
    refuse_to_overwrite_digest(*request.run.trace);
  }
  request.file = canonical_name(request.file);
  if (request.run.scratch) request.run.scratch = std::filesystem::absolute(*request.run.scratch);
  for (BakeRequest& asset : request.assets) {
    asset = with_absolute_paths(std::move(asset));
    asset.run.executor = request.run.executor;
    asset.run.slurm = request.run.slurm;
  }
  return request;
}

void note_failure(AssetReport& report, const TaskFailure& failure) {
  report.outcome = AssetOutcome::kFailed;
  report.failure = failure.message;
  report.is_bad_input = failure.is_bad_input;
}

std::vector<AssetReport> read_asset_reports(const Stage& stage, const Execution& execution) {
  std::vector<AssetReport> reports(stage.tasks.size());
  for (const Task& task : stage.tasks) {
    const auto failure = std::ranges::find(execution.failures, task.name, &TaskFailure::task);
    if (failure != execution.failures.end()) {
      note_failure(reports[task.shard], *failure);
    } else {
      reports[task.shard] = decode_spec<AssetReport>(read_bytes_of_pass_file(task.output));
    }
    reports[task.shard].bake.execution.job = execution.job;
  }
  return reports;
}

// The asset's task has loaded the asset and planned `job`, which has then done the rest.
void add_sharded_job(AssetReport& report, const Execution& job) {
  BakeReport& bake = report.bake;
  Execution planned = std::exchange(bake.execution, job);
  bake.execution.workers.clear();
  bake.execution.reasons = std::move(planned.reasons);
  bake.execution.rays += planned.rays;
  bake.execution.times.insert(bake.execution.times.begin(), planned.times.begin(),
                              planned.times.end());
  for (const PassTime& time : job.times) bake.seconds += time.seconds;
  std::ranges::move(job.describe_faults(), std::back_inserter(bake.notes));
  if (!job.failures.empty()) return note_failure(report, job.failures[0]);
  Written written = read_written(job.job);
  std::ranges::move(written.notes, std::back_inserter(bake.notes));
  bake.ground_shadow = written.ground_shadow;
}

std::vector<Execution> finish_sharded(std::vector<AssetReport>& reports, const Path& work,
                                      const RunOptions& options) {
  std::vector<Workload> workloads;
  for (const AssetReport& report : reports) {
    if (!report.sharded_job.empty())
      workloads.push_back(
          open_bake_workload(JobFolder(work / "jobs" / report.sharded_job).read_spec(), work));
  }
  std::vector<Execution> executions = execute_all(workloads, work, options);
  auto execution = executions.begin();
  for (AssetReport& report : reports) {
    if (!report.sharded_job.empty()) add_sharded_job(report, *execution++);
  }
  return executions;
}

}  // namespace

Workload open_batch_workload(const JobSpec& stored, const Path& work) {
  auto spec = decode_spec<BatchSpec>(stored.bytes);
  Workload workload(stored, spec.request.file, work);
  workload.stages = {make_asset_stage(std::move(spec), workload.folder)};
  return workload;
}

BatchReport bake_batch(const BatchRequest& request) {
  const Stopwatch stopwatch;
  std::optional<Recording> recording;
  if (request.run.trace) recording.emplace();
  RunOptions options = request.run;
  options.scratch.reset();
  validate(options);
  if (options.threads > 0) set_thread_count(static_cast<int>(options.threads));
  BatchSpec spec{prepare_batch(request), {}, unique_name()};
  spec.assets = std::exchange(spec.request.assets, {});
  const WorkFolders folders(options);
  Workload workload({kBatchKind, encode_spec(spec)}, spec.request.file, folders.work());
  workload.stages = {make_asset_stage(spec, workload.folder)};
  // Each run of a batch is a new job, so no later one would look into a killed run's folder.
  std::ranges::for_each(list_folder(folders.work() / "jobs"), remove_abandoned);
  const Lease lease(workload.folder.path());
  Execution all = execute_all({&workload, 1}, folders.work(), options).front();

  BatchReport report{
      read_asset_reports(workload.stages[0], all), all.tasks_run, all.describe_faults(), 0, {}};
  for (const Execution& sharded : finish_sharded(report.assets, folders.work(), options)) {
    report.tasks_run += sharded.tasks_run;
    std::ranges::copy(sharded.workers, std::back_inserter(all.workers));
  }
  if (recording) report.critical_path = write_trace_if_asked(options, *recording, all.workers);
  report.seconds = stopwatch.seconds();
  return report;
}

}  // namespace vbake
