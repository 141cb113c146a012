#include "commands/refine_workload.h"

#include "cluster/coordinator.h"
#include "commands/spec_codec.h"

namespace vbake {

struct RefineSpec {
  Path subject;
  RefineJob job;
};

}  // namespace vbake

VBAKE_SPEC_FIELDS(vbake::RefineOptions, budget, sky, does_light_count, does_hidden_count, isa);
VBAKE_SPEC_FIELDS(vbake::RefineJob, options, paths, input, key, constants);
VBAKE_SPEC_FIELDS(vbake::RefineSpec, subject, job);

namespace vbake {
namespace {

Stage make_refine_stage(const RefineJob& job, const RefineInput* input) {
  Stage stage{kRefinePass};
  stage.run = [job, input](const Task& /*task*/, const TaskProgress& progress) {
    return TaskCounts{run_refine(job, input, progress)};
  };
  if (input != nullptr) stage.publish = [job, input] { publish_refine_input(job, *input); };
  stage.add_tasks(1, job.result_file().parent_path());
  stage.inputs = {job.input_file()};
  stage.key = job.key;
  stage.is_result = true;
  return stage;
}

}  // namespace

Refined run_refine_job(const Path& subject, const RefineInput& input, const Settings& settings,
                       const RunOptions& options) {
  const WorkFolders folders(options);
  const RefineSpec spec{subject,
                        plan_refine_job(input, settings, folders.paths(), options.chosen_isa())};
  Refined refined{{}, spec.job.result_file().lexically_relative(folders.work()), {}};
  Workload workload({kRefineKind, encode_spec(spec)}, subject, spec.job.paths.scratch);
  workload.stages = {make_refine_stage(spec.job, &input)};
  workload.collect = [&] { refined.refinement = read_refinement(spec.job.result_file()); };
  refined.execution = execute(workload, folders.work(), options);
  return refined;
}

Workload open_refine_workload(const JobSpec& stored, const Path& work) {
  auto spec = decode_spec<RefineSpec>(stored.bytes);
  spec.job.paths = {work, work};
  Workload workload(stored, spec.subject, work);
  workload.stages = {make_refine_stage(spec.job, nullptr)};
  return workload;
}

}  // namespace vbake
