// Decides what an update keeps, and what it bakes again.
#pragma once

#include "bake/update/changes.h"
#include "bake/update/earlier_bake.h"
#include "bake/update/selection.h"

namespace vbake {

// The new scene as setup would leave it, and how its vertices stand to the earlier result's.
struct SettledScene {
  KernelScene scene;
  std::vector<uint32_t> turned_vertices;
  MeshTwins twins;
  std::vector<uint32_t> places;
  Staleness staleness;
};

// Each step may throw CannotUpdate.
class UpdatePlanner {
 public:
  // `earlier` must outlive the planner, and its lights are scaled. `scene` is `asset` as
  // prepare_scene makes it. Fills in `changes` and adds to `rays`, as far as it gets.
  UpdatePlanner(EarlierBake& earlier, const Scene& asset, const KernelScene& scene,
                const Settings& settings, kernel::Isa isa, Changes& changes, uint64_t& rays);

  const SettledScene& settled() const { return settled_; }

  // For each vertex, the share that its new value gets. Empty if there is nothing to bake.
  const std::vector<float>& new_shares() const { return new_shares_; }

  // Goes over to another refinement of the same asset, in the same kernel space.
  void remesh(const KernelScene& scene);

  KernelScene take_scene() { return std::move(settled_.scene); }

 private:
  Edit settle(kernel::SceneBvh& bvh);
  void follow_edit(const Settings& settings, uint64_t& rays);

  EarlierBake& earlier_;
  kernel::Isa isa_;
  double old_size_ = 1;  // of the earlier asset, in the new kernel space
  KernelScene before_;
  SettledScene settled_;
  std::vector<float> new_shares_;
};

}  // namespace vbake
