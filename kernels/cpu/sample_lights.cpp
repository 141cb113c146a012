#include "kernels/cpu/sample_lights.h"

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

// Asks for what the walk's next step reads, or else for the emitter that it has ended at.
void prefetch_next(const World& world, const WalkQueue& walks, Slot i) {
  const uint node = walks.node[i];
  const bool has_ended = node == VB_NONE;
  const EmitterNode& next = world.emitter_nodes[has_ended ? 0 : node];
  prefetch(next.power, sizeof next - offsetof(EmitterNode, power));
  prefetch(&world.emitters[has_ended && walks.first[i] != VB_NONE ? walks.first[i] : 0]);
}

// Keeps the walks that are due for another such step. They are taken a few groups at a time, so
// that their weights stay in the first cache.
void step_by_importance(const World& world, Wave* wave, SlotList& due) {
  constexpr uint kWalks = 4 * kLanes;
  alignas(64) std::array<float, size_t{VB_WEIGHTS_SIZE} * kWalks> weights{};
  alignas(64) std::array<float, kWalks> picks{};
  alignas(64) std::array<uint, kWalks> lanes;
  uint kept = 0;
  for (uint first = 0; first < due.count; first += kWalks) {
    const uint count = std::min(kWalks, due.count - first);
    for (Slot k = 0; k < count; ++k)
      weigh_children_stage(&world, wave, due.slots[first + k], &weights[k * VB_WEIGHTS_SIZE],
                           &picks[k]);
    for_each_dense(0, count, [&](Slot k) {
      lanes[k] = pick_lane(weights.data(), static_cast<int>(k) * int{VB_WEIGHTS_SIZE}, &picks[k]);
    });
    for (Slot k = 0; k < count; ++k) {
      const uint i = due.slots[kept] = due.slots[first + k];
      const float* own = &weights[k * VB_WEIGHTS_SIZE];
      kept += move_by_importance_stage(&world, wave, i, own, lanes[k], picks[k]) ? 1U : 0U;
      prefetch_next(world, wave->walks, i);
    }
  }
  due.count = kept;
}

// All walks take a step before any takes the next, so that their waits for memory overlap.
void walk_light_trees(Wavefront& front, const LightGroup& lights) {
  run_with(front.isa, [&] {
    const World world = front.world;
    const LightGroup group = lights;
    const uint count = front.count;
    Wave* wave = &front.wave;
    SlotList due;
    for_each_dense(0, count, [&](Slot i) { begin_walk_stage(wave, i, &group); });
    due.choose(count, [](Slot) { return true; });
    while (due.count > 0) step_by_importance(world, wave, due);
    for_each_dense(0, count, [&](Slot i) { begin_steps_by_power_stage(wave, i); });
    due.choose(count, [&](Slot i) { return wave->walks.node[i] != VB_NONE; });
    while (due.count > 0) {
      due.keep([&](Slot i) {
        const bool goes_on = step_by_power_stage(&world, wave, i);
        prefetch_next(world, wave->walks, i);
        return goes_on;
      });
    }
  });
}

// Returns the paths whose samples have any weight.
SlotList sample_shapes(Wavefront& front) {
  SlotList found;
  run_with(front.isa, [&] {
    const World world = front.world;
    Wave* wave = &front.wave;
    found.choose(front.count, [&](Slot i) { return wave->walks.probability[i] > 0; });
    prefetch_triangles(world, found,
                       [&](Slot i) { return world.emitters[wave->walks.first[i]].triangle; });
    for (const Slot i : found) fetch_emitter_stage(&world, wave, i);
    for_each_dense(0, front.count, [=](Slot i) { sample_shape_stage(wave, i); });
    found.keep([&](Slot i) { return wave->light.x[i] > 0; });
  });
  return found;
}

LightSample get_light_sample(const Wave& wave, Slot i) {
  return {get_vec3(&wave.light, i), get_vec3(&wave.light_direction, i), wave.light_distance[i]};
}

// Calls take(slot, light) with the lamp's light for each path. Its kind is fixed outside the loop,
// which then has no branch.
template <class Take>
void for_each_light_of(Lamp lamp, Wave* wave, uint count, const Take& take) {
  const auto run = [&](auto is_distant) {
    lamp.distant = is_distant ? 1 : 0;
    for_each_dense(0, count, [=](Slot i) {
      const LightPath path = get_path(&wave->paths, i);
      take(i, light_of_lamp(&lamp, &path));
    });
  };
  lamp.distant != 0 ? run(std::true_type()) : run(std::false_type());
}

// As sample_lamps, a lamp at a time for the whole wave. Returns the paths whose samples have light.
SlotList sample_wave_lamps(Wavefront& front, std::span<const Lamp> lamps) {
  SlotList lit;
  run_with(front.isa, [&] {
    Wave* wave = &front.wave;
    const uint count = front.count;
    const auto put = [=](Slot i, LightSample sample) {
      put_vec3(&wave->light, i, sample.light);
      put_vec3(&wave->light_direction, i, sample.direction);
      wave->light_distance[i] = sample.distance;
    };
    if (lamps.size() == 1) {
      for_each_light_of(lamps[0], wave, count, put);
    } else {
      // Beside the pick in x, `numbers` has the total light in y and the sum so far in z.
      for_each_dense(0, count, [=](Slot i) {
        wave->numbers.y[i] = wave->numbers.z[i] = 0;
        put(i, no_light());
      });
      for (const Lamp& lamp : lamps)
        for_each_light_of(lamp, wave, count, [=](Slot i, LightSample own) {
          wave->numbers.y[i] += max_component(own.light);
        });
      for (const Lamp& lamp : lamps) {
        for_each_light_of(lamp, wave, count, [=](Slot i, LightSample own) {
          put(i, offer_lamp(own, wave->numbers.x[i] * wave->numbers.y[i], &wave->numbers.z[i],
                            get_light_sample(*wave, i)));
        });
      }
      for_each_dense(0, count, [=](Slot i) {
        put_vec3(&wave->light, i, weigh_picked_lamp(get_vec3(&wave->light, i), wave->numbers.y[i]));
      });
    }
    lit.choose(count, [=](Slot i) { return max_component(get_vec3(&wave->light, i)) > 0; });
  });
  return lit;
}

// Queues the shadow ray of sample(world, path, its slot) for the paths, and returns how many.
template <class Sample>
uint aim_at_light(Wavefront& front, const SlotList& paths, const Sample& sample) {
  uint rays = 0;
  run_with(front.isa, [&] {
    const World world = front.world;
    uint slot = 0;
    for (const Slot i : paths) {
      const LightPath path = get_path(&front.wave.paths, i);
      slot += aim_at_light_stage(&world, &front.wave, i, sample(&world, &path, i), slot) ? 1U : 0U;
    }
    rays = slot;
  });
  return rays;
}

void trace_shadow_rays(Wavefront& front, uint rays, uint column, const WaveSums& sums) {
  Wave& wave = front.wave;
  front.trace(Query::kAny, kCastsSolid, wave.solid, rays);
  run_with(front.isa, [&] {
    const World world = front.world;
    SlotList clear;
    clear.choose(rays, [&](Slot slot) { return wave.solid.rays.triangle[slot] == VB_NONE; });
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
      receive_light_stage(&world, &wave, i, column, sums.light_of(wave.sums[i]));
    }
  });
}

}  // namespace

void sample_wave_lights(Wavefront& front, const WaveSums& sums) {
  const RowLayout& row = front.world.constants.row;
  const Wave& wave = front.wave;
  if (front.world.constants.sky_spots + row.groups == 0) return;
  if (front.world.constants.sky_spots > 0) {
    SlotList all;
    all.choose(front.count, [](Slot) { return true; });
    draw_numbers(front, kPickSkySpot);
    const uint rays =
        aim_at_light(front, all, [&](const World* world, const LightPath* path, Slot i) {
          return sample_sky_spots(world, path, wave.numbers.x[i]);
        });
    trace_shadow_rays(front, rays, row.sky, sums);
  }
  for (uint g = 0; g < row.groups; ++g) {
    const LightGroup& group = front.world.groups[g];
    if (group.lamps > 0) {
      if (group.lamps > 1) draw_numbers(front, kPickLamp + 2 * g);
      const uint rays = aim_at_light(
          front, sample_wave_lamps(front, {front.world.lamps + group.first_lamp, group.lamps}),
          [&](const World*, const LightPath*, Slot i) { return get_light_sample(wave, i); });
      trace_shadow_rays(front, rays, row.first_group + g, sums);
    }
    if (group.emitters == 0) continue;
    draw_numbers(front, kPickEmitter + 2 * g);
    walk_light_trees(front, group);
    const uint rays = aim_at_light(front, sample_shapes(front),
                                   [&](const World* world, const LightPath*, Slot i) {
                                     return emission_stage(world, &wave, i);
                                   });
    trace_shadow_rays(front, rays, row.first_group + g, sums);
  }
}

}  // namespace vbake::kernel
