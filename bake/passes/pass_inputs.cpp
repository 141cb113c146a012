#include "bake/passes/pass_inputs.h"

#include "bake/parallel.h"
#include "bake/passes/device_trial.h"
#include "bake/setup/shard_costs.h"
#include "kernels/cpu/half.h"

namespace vbake {
namespace {

// How many light tables are cached. The latest bounces are kept, since most links span few bounces.
constexpr size_t kKeptBounces = 4;

std::unique_ptr<kernel::SceneBvh> restore_bvh(const KernelScene& scene, const BakeJob& job,
                                              const PassReader& setup) {
  return scene.build_bvh(job.isa, job.has_spatial_splits(),
                         {setup.read<std::byte>(stored::kTrees, kernel::kCastsSolid),
                          setup.read<std::byte>(stored::kTrees, kernel::kCastsLayer)});
}

}  // namespace

void add_scene(PassWriter& file, const KernelScene& scene) {
  KernelScene::for_each_array(
      scene, [&](const char* name, const auto& array) { file.add(name, 0, array); });
}

KernelScene read_scene(const PassReader& file, const kernel::Constants& constants) {
  KernelScene scene;
  KernelScene::for_each_array(scene,
                              [&](const char* name, auto& array) { file.read(name, 0, array); });
  scene.constants = constants;
  return scene;
}

void add_block_light(const PassReader& file, uint32_t bounces, size_t block, size_t columns,
                     std::span<kernel::Vec4> rows) {
  const std::string array = stored::light(bounces);
  if (bounces > 0)
    return kernel::add_packed_rows(file.read<kernel::Half4>(array, block), columns, rows);
  const std::vector<kernel::Vec4> light = file.read<kernel::Vec4>(array, block);
  for (size_t k = 0; k < light.size(); ++k) rows[k] = rows[k] + light[k];
}

PassInputs::~PassInputs() { release_devices(); }

void PassInputs::release_devices() {
  for (const auto& device : devices_) device->release();
  with_world_.clear();
}

const PassReader& PassInputs::setup() {
  if (!setup_) setup_.emplace(job_.file_of({PassKind::kSetup}));
  return *setup_;
}

PassReader PassInputs::open(Pass pass, uint32_t shard) {
  return {job_.file_of(pass, shard), setup().origin()};
}

PassWriter PassInputs::create(Pass pass, uint32_t shard) {
  return PassWriter(job_.file_of(pass, shard), setup().origin());
}

void PassInputs::for_each_file(Pass pass, Range blocks,
                               const std::function<void(const PassReader&, Range)>& visit) {
  for (uint32_t shard = 0; shard < job_.shards; ++shard) {
    const Range own = blocks_of(shard);
    const uint32_t first = std::max(own.first, blocks.first);
    const uint32_t end = std::min(own.end(), blocks.end());
    if (first < end) visit(open(pass, shard), {first, end - first});
  }
}

const BlockTable& PassInputs::block_table() {
  if (table_.blocks.empty()) table_.blocks = setup().read<Block>(stored::kBlocks);
  return table_;
}

Range PassInputs::blocks_of(uint32_t shard) {
  if (shards_.empty())
    shards_ = cut_shards(setup().read<float>(stored::kCosts), job_.shards, job_.shard_rounds);
  return shards_.at(shard);
}

// A farm's GPUs could not be checked when the job was planned.
const kernel::Devices& PassInputs::devices() {
  if (!devices_.empty()) return devices_;
  const kernel::UncountedTime opening;
  const kernel::Devices opened = job_.devices.open(job_.isa);
  if (job_.devices.is_by_kind) std::ranges::for_each(opened, check_if_new_gpu);
  return devices_ = opened;
}

kernel::GpuDevice& PassInputs::gpu_for_survey(const KernelScene& scene) {
  kernel::GpuDevice& gpu = *(*std::ranges::find_if(devices(), &kernel::Device::as_gpu))->as_gpu();
  gpu.set_world(scene.sized_world());
  with_world_.insert(&gpu);
  return gpu;
}

ResidentLight* PassInputs::prepare_trace() {
  if (!scene_) scene_ = read_scene(setup(), job_.constants);
  if (plans_.empty()) plans_ = setup().read<TrianglePlan>(stored::kTrianglePlans);
  const uint32_t rows = block_table().row_count();
  for (const auto& device : devices()) {
    if (!bvh_ && device->as_gpu() == nullptr) bvh_ = restore_bvh(*scene_, job_, setup());
    if (with_world_.insert(device.get()).second) device->set_world(scene_->sized_world(bvh_.get()));
  }
  kernel::GpuDevice* gpu = devices_.size() == 1 ? devices_.front()->as_gpu() : nullptr;
  if (!resident_ && runs_all_tasks_ && gpu != nullptr && kernel::ResidentBake::fits(*gpu, rows))
    resident_.emplace(*gpu, job_, table_);
  return resident_ ? &*resident_ : nullptr;
}

ResidentLight* PassInputs::resident_light(uint32_t bounces) {
  if (resident_ && !resident_->has_all_of(bounces)) resident_.reset();
  return resident_ ? &*resident_ : nullptr;
}

kernel::DeviceCounters PassInputs::take_counters() {
  kernel::DeviceCounters counters{std::exchange(host_seconds_, 0)};
  for (const auto& device : devices_) {
    if (kernel::GpuDevice* gpu = device->as_gpu()) counters += gpu->take_counters();
  }
  return counters;
}

std::vector<kernel::Patch> PassInputs::make_patches_of(uint32_t block,
                                                       std::vector<kernel::Patch> reused) const {
  return make_patches(scene_->mesh, table_.blocks[block],
                      setup_->read<uint32_t>(stored::kBlockTriangles, block), plans_,
                      std::move(reused));
}

void PassInputs::keep_scene(KernelScene scene, std::unique_ptr<kernel::SceneBvh> bvh) {
  scene_ = std::move(scene);
  if (job_.uses_cpu()) bvh_ = std::move(bvh);
}

void PassInputs::forget_scene() {
  if (!scene_) return;
  release_devices();
  bvh_.reset();
  scene_.reset();
  plans_ = std::vector<TrianglePlan>();
}

void PassInputs::forget_light() {
  release_devices();
  light_.clear();
}

void PassInputs::forget_light_files() {
  MemoryFolder* memory = MemoryFolder::around(job_.paths.scratch);
  if (memory == nullptr) return;
  std::vector<Path> files;
  for (uint32_t bounces = 0; bounces <= job_.constants.bounces; ++bounces) {
    for (uint32_t shard = 0; shard < job_.shards; ++shard)
      files.push_back(job_.file_of(Pass::with_light(bounces), shard));
  }
  has_emptied_files_ = true;
  memory->empty_files(files);
}

kernel::LightTable PassInputs::area_light(uint32_t bounces) {
  if (light_.contains(bounces)) return light_[bounces];
  auto rows = std::make_shared<std::vector<kernel::Vec4>>(size_t{block_table().site_count()} *
                                                          job_.constants.row.columns);
  add_light(bounces, table_.area_blocks(), *rows);
  light_[bounces] = rows;
  if (light_.size() > kKeptBounces) light_.erase(light_.begin());
  return rows;
}

void PassInputs::add_light(uint32_t bounces, Range blocks, std::span<kernel::Vec4> rows) {
  const size_t columns = job_.constants.row.columns;
  const uint32_t first_row = block_table().rows_of(blocks).first;
  for_each_file(Pass::with_light(bounces), blocks, [&](const PassReader& file, Range own) {
    parallel_for(own.count, [&](size_t i) {
      const Range own_rows = table_.blocks[own.first + i].rows;
      add_block_light(
          file, bounces, own.first + i, columns,
          rows.subspan((own_rows.first - first_row) * columns, own_rows.count * columns));
    });
  });
}

}  // namespace vbake
