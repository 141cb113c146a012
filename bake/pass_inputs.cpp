#include "bake/pass_inputs.h"

#include "bake/parallel.h"
#include "kernels/cpu/half.h"

namespace vbake {
namespace {

// The latest bounces are kept, since most links span few.
constexpr size_t kKeptBounces = 4;

}  // namespace

kernel::RowWidth PassInputs::row_width() const {
  const uint32_t coefficients = job_.settings.traced_coefficients();
  return {coefficients, coefficients + (job_.settings.traces_sun() ? 1 : 0)};
}

const PassReader& PassInputs::setup() {
  if (!setup_) setup_.emplace(job_.file_of({PassKind::kSetup}));
  return *setup_;
}

const std::vector<Range>& PassInputs::blocks() {
  if (blocks_.empty()) blocks_ = setup().read<Range>(stored::kBlocks);
  return blocks_;
}

const Mesh& PassInputs::mesh() {
  if (!mesh_) {
    mesh_ = Mesh{setup().read<Frame>(stored::kFrame).at(0),
                 setup().read<kernel::Vertex>(stored::kVertices),
                 setup().read<kernel::Triangle>(stored::kTriangles),
                 setup().read<kernel::Vec4>(stored::kAlbedos)};
  }
  return *mesh_;
}

const kernel::RayTree& PassInputs::tree() {
  if (!tree_)
    tree_ = std::make_unique<kernel::RayTree>(mesh().vertices, mesh().triangles, job_.isa,
                                              thread_count());
  return *tree_;
}

void PassInputs::keep_geometry(Mesh mesh, std::unique_ptr<kernel::RayTree> tree) {
  mesh_ = std::move(mesh);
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
  const size_t columns = row_width().columns();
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
        kernel::unpack_halves(halves, {first, halves.size()});
      }
    });
  }
  return rows;
}

}  // namespace vbake
