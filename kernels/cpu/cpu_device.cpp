#include "kernels/cpu/gather_block.h"
#include "kernels/cpu/trace_block.h"
#include "kernels/device.h"
#include "kernels/transport/tally.h"

namespace vbake::kernel {
namespace {

struct CpuState {
  Isa isa = Isa::kBaseline;
  World world{};
  Constants constants{};
  std::vector<LightTable> earlier;
};

void balance_rows(const RowLayout& layout, std::span<const SiteSamples> samples,
                  std::span<Vec4> rows) {
  for (size_t site = 0; site < samples.size(); ++site)
    balance_row(&layout, samples[site].imbalance, &rows[site * layout.columns]);
}

class CpuLane : public Lane {
 public:
  explicit CpuLane(const CpuState& state) : state_(state) {}

  void trace(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) override {
    for (size_t b = 0; b < blocks.size(); ++b) {
      trace_block(state_.world, state_.isa, blocks[b], scratch_, results[b]);
      balance_rows(state_.world.constants.row, results[b].samples, results[b].light[0]);
    }
  }

  void gather(std::span<BlockToGather> blocks) override {
    for (BlockToGather& block : blocks) {
      for (size_t t = 0; t < block.links.size(); ++t)
        gather_block(state_.isa, state_.constants, block.links[t], block.patch_weights,
                     *state_.earlier[t], block.rows);
      balance_rows(state_.constants.row, block.samples, block.rows);
    }
  }

 private:
  const CpuState& state_;
  std::vector<Vec4> scratch_;
};

class CpuDevice : public Device {
 public:
  explicit CpuDevice(Isa isa) { state_.isa = isa; }

  std::string name() const override { return "cpu"; }
  std::string identity() const override { return "cpu"; }
  size_t lane_count(size_t threads) const override { return threads; }
  ChunkLimits chunk_limits(const Constants& /*constants*/) const override { return {}; }
  void set_world(const SizedWorld& world) override { state_.world = world.world; }

  void set_earlier_light(const Constants& constants,
                         const std::vector<LightTable>& tables) override {
    state_.constants = constants;
    state_.earlier = tables;
  }

  void release() override { state_.earlier.clear(); }
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<CpuLane>(state_); }

 private:
  CpuState state_;
};

}  // namespace

std::shared_ptr<Device> make_cpu_device(Isa isa) { return std::make_shared<CpuDevice>(isa); }

}  // namespace vbake::kernel
