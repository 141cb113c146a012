// A wave on a GPU: its memory and its size, and the launches that all its users share.
#pragma once

#include <functional>

#include "kernels/gpu/gpu_world.h"

namespace vbake::kernel {

// The items of a round, which are samples or points. `firsts` has the first of each owner.
struct Items {
  Buffer firsts;
  uint owners = 0;
  uint count = 0;
};

// The most items in a wave, for a task that has this `share` of the machine's processors.
uint count_wave_slots(const DeviceInfo& info, const RowLayout& row, uint64_t room, double share);

class Waves {
 public:
  Waves(GpuQueue& own_queue, const SizedWorld& sized);

  // The slots that the waves of so many items need.
  uint capacity_for(uint items) const;

  // Calls `enqueue` for each wave. No wave parts a `unit` of an owner's items.
  void for_each(const Items& items, uint unit, const std::function<void()>& enqueue);

  // These are for the wave in hand. They launch an entry with WAVE_PARAMETERS; a stage has
  // WORLD_PARAMETERS before those.
  template <class... Values>
  void launch(const char* entry, size_t threads, uint depth, const Values&... values) {
    queue.launch(entry, threads, wave_, depth, values...);
  }

  template <class... Values>
  void launch_stage(const char* entry, uint depth, const Values&... values) {
    queue.launch(entry, threads_at(depth), world.arguments, wave_, depth, values...);
  }

  // Adds the rays that the wave's paths have cast to a ChunkTotals.
  void count_rays(const Buffer& totals);

  uint items_in_wave() const { return items_in_wave_; }

  // Fewer paths reach each depth than the last. If more do, a thread takes several.
  uint threads_at(uint depth) const;

  GpuQueue& queue;
  GpuWorld world;

 private:
  uint most_items_;
  uint size_;  // grows from a few items, while waves are quick
  bool is_growing_ = true;
  uint items_in_wave_ = 0;
  Arguments wave_;
};

// The Vec4 before the light in a path's row.
inline uint count_head_columns(const RowLayout& row) {
  return VB_HEAD_SH_ERRORS + (row.coefficients + 2) / 4;
}

}  // namespace vbake::kernel
