#pragma once

#include <functional>

#include "kernels/gpu/gpu_lane.h"

namespace vbake::kernel {

class GpuDevice : public Device {
 public:
  // `kernels` identifies the build of the kernels. The driver is opened when first needed.
  GpuDevice(DeviceInfo info, std::string kernels, std::function<std::unique_ptr<Driver>()> open);

  std::string name() const override { return info_.name; }
  std::string identity() const override;
  bool needs_host_bvh() const override { return false; }
  size_t lane_count(size_t threads) const override;
  size_t blocks_per_chunk(const Constants& constants, size_t samples) const override;
  void set_world(const SizedWorld& world) override;
  void set_earlier_light(const Constants& constants,
                         const std::vector<LightTable>& tables) override;
  void release() override;
  std::unique_ptr<Lane> open_lane() override;

  // Casts rays at the world's solid triangles, and fills in each ray's hit and traversal steps.
  void probe(std::vector<ProbeRay>& rays);

 private:
  Driver& driver();
  Buffer upload(std::span<const std::byte> bytes);

  DeviceInfo info_;
  std::string kernels_;
  std::function<std::unique_ptr<Driver>()> open_;
  GpuState state_;
  std::vector<LightTable> tables_;  // the host tables that state_.earlier are copies of
};

}  // namespace vbake::kernel
