#pragma once

#include "kernels/gpu/gpu_lane.h"

namespace vbake::kernel {

class GpuDevice : public Device {
 public:
  // `kernels` identifies the build of the kernels. The driver is opened when first needed.
  GpuDevice(DeviceInfo info, std::string kernels, std::function<std::unique_ptr<Driver>()> open);

  std::string name() const override { return info_.name; }
  std::string identity() const override;
  GpuDevice* as_gpu() override { return this; }
  size_t lane_count(size_t threads) const override;
  ChunkLimits chunk_limits(const Constants& constants) const override;
  void set_world(const SizedWorld& world) override;
  void set_earlier_light(const Constants& constants,
                         const std::vector<LightTable>& tables) override;
  void release() override;
  std::unique_ptr<Lane> open_lane() override;

  const DeviceInfo& info() const { return info_; }

  // Opens the driver, if it is not open yet.
  GpuState& state();

  // For a device that has a world.
  Waves& waves() { return state().waves.value(); }

  // Returns those since the last call.
  DeviceCounters take_counters();

  // Casts rays at the world's solid triangles, and fills in each ray's hit and traversal steps.
  void probe(std::vector<ProbeRay>& rays);

 private:
  DeviceInfo info_;
  std::string kernels_;
  std::function<std::unique_ptr<Driver>()> open_;
  std::unique_ptr<GpuState> state_;
  uint64_t room_ = 0;               // the memory that the world or the earlier light has left free
  std::vector<LightTable> tables_;  // the host tables that the state's `earlier` are copies of
};

}  // namespace vbake::kernel
