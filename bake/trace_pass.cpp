#include <glm/geometric.hpp>

#include "bake/parallel.h"
#include "bake/passes.h"
#include "kernels/cpu/half.h"
#include "kernels/cpu/trace_block.h"
#include "kernels/sobol_table.h"

namespace vbake {
namespace {

kernel::Vec3 to_kernel(glm::vec3 v) { return {v.x, v.y, v.z}; }

kernel::World make_world(const Mesh& mesh, const Settings& settings) {
  kernel::World world{};
  world.vertices = mesh.vertices.data();
  world.triangles = mesh.triangles.data();
  world.albedos = mesh.albedos.data();
  world.sobol = kernel::sobol_table().data();
  world.coefficients = settings.traced_coefficients();
  world.bounces = settings.traced_bounces();
  if (settings.traces_sun()) {
    world.has_sun = true;
    world.sun = to_kernel(glm::normalize(settings.sun->direction));
  }
  if (settings.ground) {
    world.has_ground = true;
    world.ground_height = mesh.frame.ground_height(settings.ground->height);
    world.ground_albedo = to_kernel(settings.ground->albedo);
  }
  return world;
}

void write_block(PassWriter& file, size_t block, const kernel::TracedBlock& traced) {
  file.add(stored::light(0), block, traced.light[0]);
  for (uint32_t bounces = 1; bounces < traced.light.size(); ++bounces) {
    file.add(stored::light(bounces), block, kernel::pack_halves(traced.light[bounces]));
    file.add(stored::links(bounces), block, traced.links[bounces - 1]);
  }
  if (!traced.links.empty()) file.add(stored::kSpreads, block, traced.spreads);
}

}  // namespace

uint64_t run_trace(PassInputs& inputs, uint32_t shard, const TaskProgress& progress) {
  const Job& job = inputs.job();
  const PassReader& setup = inputs.setup();
  const std::vector<Range>& blocks = inputs.blocks();
  const kernel::RayTree& tree = inputs.tree();
  const kernel::World world = make_world(inputs.mesh(), job.settings);
  const Range own = job.blocks_of(shard, blocks.size());

  PassWriter file(job.file_of({PassKind::kTrace}, shard));
  std::mutex mutex;
  uint64_t rays = 0;
  double done = 0;
  parallel_for_with<kernel::TracedBlock>(own.count, [&](size_t i, kernel::TracedBlock& traced) {
    const uint32_t block = own.first + static_cast<uint32_t>(i);
    const auto patches = setup.read<kernel::Patch>(stored::kPatches, block);
    const uint32_t seed = kernel::mix_bits(kernel::mix_bits(~job.settings.seed) + block);
    kernel::trace_block(world, tree, job.isa,
                        {patches, blocks[block].count, job.settings.samples, seed}, traced);
    write_block(file, block, traced);

    const std::lock_guard lock(mutex);
    rays += traced.rays;
    progress(++done / own.count);
  });
  file.commit();
  return rays;
}

}  // namespace vbake
