#include "bake/passes/passes.h"

namespace vbake {

void BakePasses::publish_scene() const {
  if (scene_ == nullptr || is_intact_pass_file(job_.scene_file())) return;
  PassWriter file(job_.scene_file());
  add_scene(file, *scene_);
  file.commit();
}

uint64_t BakePasses::run(Pass pass, uint32_t shard, const TaskProgress& progress) {
  kernel::require_isa(job_.isa);
  // The inputs are kept only after a pass that succeeds, since they may have caused a failure.
  auto inputs = inputs_ ? std::move(inputs_) : std::make_unique<PassInputs>(job_);
  uint64_t rays = 0;
  switch (pass.kind) {
    case PassKind::kSetup:
      rays = run_setup(
          scene_ != nullptr ? *scene_ : read_scene(PassReader(job_.scene_file()), job_.constants),
          *inputs);
      break;
    case PassKind::kTrace:
      rays = run_trace(*inputs, shard, progress);
      break;
    case PassKind::kBounce:
      run_bounce(*inputs, pass.bounce, shard);
      break;
    case PassKind::kConsolidate:
      run_consolidate(*inputs);
      return 0;
  }
  inputs_ = std::move(inputs);
  return rays;
}

}  // namespace vbake
