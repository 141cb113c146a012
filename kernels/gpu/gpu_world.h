#pragma once

#include "kernels/gpu/gpu_queue.h"

namespace vbake::kernel {

// The world, as a GPU holds it.
class GpuWorld {
 public:
  GpuWorld(GpuQueue& queue, const SizedWorld& world);

  // Throws if it would leave no room for the smallest bake.
  static void require_room(const GpuQueue& queue, const SizedWorld& world);

  void set_eyes(GpuQueue& queue, std::span<const Eye> new_eyes);

  Constants constants;
  std::vector<LightGroup> groups;
  std::vector<Eye> eyes;
  Arguments arguments;  // for WORLD_PARAMETERS

 private:
  std::vector<Buffer> buffers_;
};

}  // namespace vbake::kernel
