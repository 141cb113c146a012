#include "kernels/gpu/gpu_world.h"

#include <omp.h>

#include "kernels/bvh/wide_bvh.h"
#include "kernels/timeline.h"

namespace vbake::kernel {
namespace {

constexpr uint64_t kLeastWorkingBytes = 8'000'000;
constexpr size_t kTrianglesPerNode = 5;  // an estimate
constexpr ptrdiff_t kEyesFromEnd = (sizeof(World) - offsetof(World, eyes)) / sizeof(void*);

}  // namespace

void GpuWorld::require_room(const GpuQueue& queue, const SizedWorld& world) {
  uint64_t bytes =
      kLeastWorkingBytes + world.geometry.triangles.size() *
                               (sizeof(LeafTriangle) + sizeof(WideNode) / kTrianglesPerNode);
  for (const std::span<const std::byte> array : world.arrays) bytes += array.size();
  queue.require_room(bytes);
}

GpuWorld::GpuWorld(GpuQueue& queue, const SizedWorld& world)
    : constants(world.world.constants),
      groups(world.world.groups, world.world.groups + constants.row.groups),
      eyes(world.world.eyes, world.world.eyes + constants.eyes) {
  require_room(queue, world);
  const WideBvh bvh = [&] {
    const Timed timed(SpanKind::kCompute, "build wide tree");
    return build_wide_bvh(world, omp_get_max_threads());
  }();
  std::vector arrays{std::as_bytes(std::span(bvh.nodes)), std::as_bytes(std::span(bvh.leaves))};
  arrays.insert(arrays.end(), world.arrays.begin(), world.arrays.end());
  buffers_ = queue.upload_all(arrays);
  arguments = Arguments(constants, bvh.has_masks ? 1U : 0U);
  for (const Buffer& buffer : buffers_) arguments.add(buffer);
}

void GpuWorld::set_eyes(GpuQueue& queue, std::span<const Eye> new_eyes) {
  eyes.assign(new_eyes.begin(), new_eyes.end());
  queue.write({{buffers_.end()[-kEyesFromEnd], std::as_bytes(new_eyes)}});
}

}  // namespace vbake::kernel
