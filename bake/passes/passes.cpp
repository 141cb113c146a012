#include "bake/passes/passes.h"

namespace vbake {

void BakePasses::publish_scene() const {
  if (scene_ == nullptr || is_intact_pass_file(job_.scene_file())) return;
  PassWriter file(job_.scene_file());
  add_scene(file, *scene_);
  file.commit();
}

uint64_t BakePasses::run_pass(PassInputs& inputs, Pass pass, uint32_t shard,
                              const TaskProgress& progress) const {
  switch (pass.kind) {
    case PassKind::kSetup:
      return run_setup(
          scene_ != nullptr ? *scene_ : read_scene(PassReader(job_.scene_file()), job_.constants),
          inputs);
    case PassKind::kTrace:
      return run_trace(inputs, shard, progress);
    case PassKind::kBounce:
      run_bounce(inputs, pass.bounce, shard);
      break;
    case PassKind::kConsolidate:
      run_consolidate(inputs, shard);
  }
  return 0;
}

TaskCounts BakePasses::run(Pass pass, uint32_t shard, const TaskProgress& progress) {
  if (light_lost_) std::rethrow_exception(light_lost_);
  kernel::require_isa(job_.isa);
  // The inputs are kept only after a pass that succeeds, since they may have caused a failure.
  auto inputs =
      inputs_ ? std::move(inputs_)
              : std::make_unique<PassInputs>(job_, std::exchange(opened_, {}), scene_ != nullptr);
  const double start = kernel::host_thread_seconds();
  uint64_t rays = 0;
  try {
    rays = run_pass(*inputs, pass, shard, progress);
  } catch (...) {
    if (inputs->are_files_incomplete()) light_lost_ = std::current_exception();
    throw;
  }
  if (pass.carries_light() && job_.devices.has_gpu())
    inputs->count_host_seconds(kernel::host_thread_seconds() - start);
  const TaskCounts counts{rays, inputs->take_counters()};
  if (pass.kind != PassKind::kConsolidate || job_.consolidate_shards > 1) {
    inputs_ = std::move(inputs);
  } else if (inputs->are_files_incomplete()) {
    light_lost_ = std::make_exception_ptr(std::runtime_error("its result was lost; bake again"));
  }
  return counts;
}

}  // namespace vbake
