// A device traces and gathers blocks: the CPU, or a GPU.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "kernels/block.h"
#include "kernels/bvh/tracer.h"
#include "kernels/isa.h"

namespace vbake::kernel {

// A GPU is missing, has failed or is too small. The message names it.
class DeviceFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A world, with the sizes that a device needs to copy it.
struct SizedWorld {
  World world;
  Geometry geometry;
  std::vector<std::span<const std::byte>> arrays;  // in the order of World's pointers
};

// A lane takes chunks of blocks, each of one fit, on one host thread. A device's lanes work at
// once, so that one lane's planning and file access overlap with another lane's kernels.
class Lane {
 public:
  virtual ~Lane() = default;
  virtual void trace(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) = 0;
  virtual void gather(std::span<BlockToGather> blocks) = 0;
};

using LightTable = std::shared_ptr<const std::vector<Vec4>>;

// A chunk has at least one block, and otherwise no more than this.
struct ChunkLimits {
  size_t sites = 0;
  size_t samples = 0;
};

class GpuDevice;

class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;      // as --device takes it
  virtual std::string identity() const = 0;  // names all that can change the result's bits
  virtual GpuDevice* as_gpu() { return nullptr; }

  virtual size_t lane_count(size_t threads) const = 0;
  virtual ChunkLimits chunk_limits(const Constants& constants) const = 0;

  // Each setter applies to lanes opened after it. The arrays of `world` must outlive those lanes.
  virtual void set_world(const SizedWorld& world) = 0;
  virtual void set_earlier_light(const Constants& constants,
                                 const std::vector<LightTable>& tables) = 0;

  // Frees what set_world and set_earlier_light hold.
  virtual void release() = 0;

  virtual std::unique_ptr<Lane> open_lane() = 0;
};

using Devices = std::vector<std::shared_ptr<Device>>;

std::shared_ptr<Device> make_cpu_device(Isa isa);

}  // namespace vbake::kernel
