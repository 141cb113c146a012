#include "kernels/cpu/sample_lights.h"

#include <utility>

#include "kernels/transport/light_stages.h"

namespace vbake::kernel {
namespace {

void draw_numbers(Wavefront& front, uint decision) {
  run_with(front.isa, [decision, &front] {
    const World world = front.world;
    for_each_dense(0, front.count, [&world, decision, wave = &front.wave](Slot i) {
      draw_numbers_stage(&world, wave, i, decision);
    });
  });
}

// Each group of lanes goes on until its last walk ends. Its paths mostly start side by side.
void walk_light_trees(Wavefront& front, const LightGroup& lights) {
  run_with(front.isa, [&] {
    const World world = front.world;
    const LightGroup group = lights;
    Wave* wave = &front.wave;
    const auto repeat = [&](const uint* values, uint last_value, const auto& stage) {
      const auto is_due = [&](uint first) {
        uint most = 0;
        for (size_t lane = 0; lane < kLanes; ++lane) most |= values[first + lane] - last_value;
        return most != 0;
      };
      SlotList due;
      for (uint first = 0; first < front.count; first += kLanes) due.add_if(is_due(first), first);
      while (due.count > 0) {
        for (const uint first : due) for_each_in_group(first, stage);
        for (const uint first : std::span(due.begin(), std::exchange(due.count, 0)))
          due.add_if(is_due(first), first);
      }
    };
    for_each_dense(0, front.count, [&](Slot i) { begin_walk_stage(&world, wave, i, &group); });
    repeat(wave->walks.is_near, 0, [&](Slot i) { step_by_importance_stage(&world, wave, i); });
    for_each_dense(0, front.count, [&](Slot i) { begin_steps_by_power_stage(wave, i); });
    repeat(wave->walks.emitters, 1, [&](Slot i) { step_by_power_stage(&world, wave, i); });
  });
}

// Queues the shadow ray of sample(world, path, its slot) for each path, and returns how many.
template <class Sample>
uint aim_at_light(Wavefront& front, const Sample& sample) {
  uint rays = 0;
  run_with(front.isa, [&] {
    const World world = front.world;
    uint slot = 0;
    for (uint i = 0, end = front.count; i < end; ++i) {
      const LightPath path = get_path(&front.wave.paths, i);
      slot += aim_at_light_stage(&world, &front.wave, i, sample(&world, &path, i), slot) ? 1U : 0U;
    }
    rays = slot;
  });
  return rays;
}

void trace_shadow_rays(Wavefront& front, uint rays, uint column, PatchSums sums) {
  Wave& wave = front.wave;
  front.trace(Query::kAny, kCastsSolid, wave.solid, rays);
  run_with(front.isa, [&] {
    const World world = front.world;
    SlotList clear;
    for (uint slot = 0; slot < rays; ++slot)
      clear.add_if(wave.solid.rays.triangle[slot] == VB_NONE, slot);
    if (world.constants.has_layers != 0) {
      uint to = 0;
      for (const Slot slot : clear)
        put_path_ray(&wave.layers, to++, wave.solid.path[slot], get_ray(&wave.solid.rays, slot),
                     true);
      front.cross_layers(clear.count, [&](Slot slot, uint layer, Slot next_slot) {
        return filter_light_stage(&world, &wave, slot, layer, next_slot);
      });
    }
    for (const Slot slot : clear) {
      const Slot i = wave.solid.path[slot];
      receive_light_stage(&world, &wave, i, column,
                          sums.at(world.constants, wave.paths.patch[i], wave.paths.depth[i]));
    }
  });
}

}  // namespace

void sample_wave_lights(Wavefront& front, PatchSums sums) {
  const RowLayout& row = front.world.constants.row;
  const Wave& wave = front.wave;
  if (front.world.constants.sky_spots > 0) {
    draw_numbers(front, kPickSkySpot);
    const uint rays = aim_at_light(front, [&](const World* world, const LightPath* path, Slot i) {
      return sample_sky_spots(world, path, wave.numbers.x[i]);
    });
    trace_shadow_rays(front, rays, row.sky, sums);
  }
  for (uint g = 0; g < row.groups; ++g) {
    const LightGroup& group = front.world.groups[g];
    if (group.lamps > 0) {
      if (group.lamps > 1) draw_numbers(front, kPickLamp + 2 * g);
      const uint rays = aim_at_light(front, [&](const World* world, const LightPath* path, Slot i) {
        return sample_lamps(world, &group, path, wave.numbers.x[i]);
      });
      trace_shadow_rays(front, rays, row.first_group + g, sums);
    }
    if (group.emitters == 0) continue;
    draw_numbers(front, kPickEmitter + 2 * g);
    walk_light_trees(front, group);
    const uint rays = aim_at_light(front, [&](const World* world, const LightPath* path, Slot i) {
      const TreeWalk walk = get_walk(&wave.walks, i);
      return sample_emitter(world, path, &walk, wave.numbers.y[i], wave.numbers.z[i]);
    });
    trace_shadow_rays(front, rays, row.first_group + g, sums);
  }
}

}  // namespace vbake::kernel
