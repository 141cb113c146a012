#include "bake/pass_inputs.h"

#include "bake/parallel.h"
#include "kernels/cpu/half.h"

namespace vbake {
namespace {

// The latest bounces are kept, since most links span few.
constexpr size_t kKeptBounces = 4;

}  // namespace

PassInputs::~PassInputs() {
  for (const auto& device : devices_) device->release();
}

const PassReader& PassInputs::setup() {
  if (!setup_) setup_.emplace(job_.file_of({PassKind::kSetup}));
  return *setup_;
}

const std::vector<Range>& PassInputs::blocks() {
  if (blocks_.empty()) blocks_ = setup().read<Range>(stored::kBlocks);
  return blocks_;
}

const kernel::Devices& PassInputs::devices_with_world() {
  if (!scene_) {
    KernelScene::for_each_array(
        scene_.emplace(), [&](const char* name, auto& array) { setup().read(name, 0, array); });
    scene_->constants = job_.constants;
  }
  for (const auto& device : devices_) {
    if (!tree_ && device->needs_embree_tree()) tree_ = scene_->build_tree(job_.isa);
    if (!devices_have_world_) device->set_world(scene_->sized_world(tree_.get()));
  }
  devices_have_world_ = true;
  return devices_;
}

void PassInputs::keep_scene(KernelScene scene, std::unique_ptr<kernel::RayTree> tree) {
  scene_ = std::move(scene);
  tree_ = std::move(tree);
}

std::shared_ptr<const std::vector<kernel::Vec4>> PassInputs::light(uint32_t bounces) {
  if (light_.contains(bounces)) return light_[bounces];
  auto rows = std::make_shared<const std::vector<kernel::Vec4>>(read_light(bounces));
  light_[bounces] = rows;
  if (light_.size() > kKeptBounces) light_.erase(light_.begin());
  return rows;
}

std::vector<kernel::Vec4> PassInputs::read_light(uint32_t bounces) {
  const size_t columns = job_.constants.row.columns;
  std::vector<kernel::Vec4> rows(site_count(blocks()) * columns);
  const Pass pass = bounces == 0 ? Pass{PassKind::kTrace} : Pass{PassKind::kBounce, bounces};
  const std::string array = stored::light(bounces);
  for (uint32_t shard = 0; shard < job_.shards; ++shard) {
    const Range own = job_.blocks_of(shard, blocks_.size());
    if (own.count == 0) continue;
    const PassReader file(job_.file_of(pass, shard));
    parallel_for(own.count, [&](size_t i) {
      const size_t block = own.first + i;
      kernel::Vec4* first = &rows[blocks_[block].first * columns];
      if (bounces == 0) {
        std::ranges::copy(file.read<kernel::Vec4>(array, block), first);
      } else {
        const auto halves = file.read<kernel::Half4>(array, block);
        kernel::unpack_rows(halves, columns, {first, blocks_[block].count * columns});
      }
    });
  }
  return rows;
}

}  // namespace vbake
