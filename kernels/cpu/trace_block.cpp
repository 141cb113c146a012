// Runs stages.h on the CPU, over a block's patches in order: the rays of one wave start close
// together, so the BVH's nodes and the patches' sums stay in the cache. Paths that bounce move to
// the front of the wave, and new ones fill the rest.
#include "kernels/cpu/trace_block.h"

#include <algorithm>

#include "kernels/cpu/block_plan.h"
#include "kernels/cpu/block_sums.h"
#include "kernels/cpu/sample_lights.h"
#include "kernels/cpu/specialized_constants.h"
#include "kernels/cpu/survey_points.h"
#include "kernels/transport/stages.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {
namespace {

void add_hats(const HatSums& more, HatSums& sums) {
  for (size_t corner = 0; corner < 3; ++corner) {
    sums.hats[corner] += more.hats[corner];
    sums.pairs[corner] += more.pairs[corner];
    sums.imbalances[corner] += more.imbalances[corner];
  }
}

class BlockTracer {
 public:
  BlockTracer(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
              TracedBlock& result)
      : front_(world, isa),
        world_(world),
        block_(block),
        plan_(world, block),
        result_(result),
        wave_sums_(world.constants.row),
        block_sums_(world, block, scratch, result) {}

  void run() {
    while (plan_.next_round()) {
      std::vector<uint> kept_points;
      std::vector<Samples> runs = plan_samples(kept_points);
      block_sums_.begin_round(plan_);
      for (auto run = runs.begin(); run != runs.end() || front_.count > 0;) {
        const uint bounced = front_.count;
        front_.bounce();
        for (; run != runs.end() && !front_.is_full(); run += run->next == run->end ? 1 : 0)
          front_.queue(*run);
        front_.start(bounced, Purpose::kSamples);
        advance_wave(bounced);
      }
    }
    run_with(front_.isa, [&] { block_sums_.finish(plan_); });
  }

 private:
  // The round's samples. Those of a patch with `tries` point into `kept_points`.
  std::vector<Samples> plan_samples(std::vector<uint>& kept_points) {
    std::vector<Samples> runs;
    std::vector<Samples> trials;
    for (uint p = 0; p < block_.patches.size(); ++p) {
      const Run run = plan_.plan_run(p);
      runs.push_back({&block_.patches[p], p, block_.seed_of(p), run.middle, run.next, run.end});
      if (!block_.places.empty()) runs.back().place = &block_.places[p];
      if (run.points > 0)
        trials.push_back({&block_.patches[p], p, block_.seed_of(p), 0, 0, run.points});
    }
    const std::vector<uchar> kept = try_points(front_, trials, block_.patches, result_.rays);
    kept_points.reserve(static_cast<size_t>(std::ranges::count(kept, 1)));
    auto is_kept = kept.begin();
    for (const Samples& trial : trials) {
      Samples& run = runs[trial.patch_index];
      run.points = kept_points.data() + kept_points.size();
      for (uint point = 0; point < trial.end; ++point) {
        if (*is_kept++ == 0) continue;
        kept_points.push_back(point);
        run.end += VB_SAMPLES_PER_POINT;
      }
    }
    std::erase_if(runs, [](const Samples& run) { return run.next == run.end; });
    return runs;
  }

  // As Wavefront::run_dense, and compiled for the usual rows too.
  template <class Work>
  void run_specialized(const Work& work) {
    if (front_.has_spinning_paths()) return work(&world_, &front_.wave);
    run_with(front_.isa, [&] {
      with_specialized_constants(world_.constants, [&](Constants constants) {
        World world = world_;
        world.constants = constants;
        world.wheels = nullptr;
        work(&world, &front_.wave);
      });
    });
  }

  void advance_wave(uint first_new) {
    run_specialized([&](const World* world, Wave* wave) {
      for_each_dense(0, front_.count, [=](Slot i) { sh_stage(world, wave, i); });
      tally_starts(world, wave, first_new);
      wave_sums_.assign(*wave, front_.count);
    });
    sample_wave_lights(front_, wave_sums_);
    trace_paths();
    run_specialized([&](const World* world, Wave* wave) {
      end_rays(world, wave);
      keep_sums(world->constants);
    });
  }

  void tally_starts(const World* world, Wave* wave, Slot i) {
    const uint size = 3 * world->constants.row.coefficients;
    for (const uint end = front_.count; i < end;) {
      const uint patch = wave->paths.patch[i];
      HatSums hats{};
      std::array<float, 3 * VB_MAX_COEFFICIENTS> sh_error;
      std::fill_n(sh_error.begin(), size, 0);
      for (; i < end && wave->paths.patch[i] == patch; ++i)
        tally_start_stage(world, wave, i, sh_error.data(), &hats);
      add_hats(hats, plan_.hat_sums_of(patch));
      block_sums_.add_sh_error(world->constants.row.coefficients, patch, sh_error.data());
    }
  }

  void trace_paths() {
    const uint count = front_.count;
    Wave& wave = front_.wave;
    front_.run_dense([count](const World* world, Wave* items) {
      for_each_dense(0, count, [=](Slot i) { aim_stage(world, items, i); });
    });
    Query query = Query::kAny;
    for (uint i = count; i-- > 0 && query == Query::kAny;) {
      const LightPath path = get_path(&wave.paths, i);
      if (!only_escape_matters(&world_, &path)) query = Query::kClosest;
    }
    front_.trace(query, kCastsSolid, wave.solid, count);
    if (world_.constants.has_layers == 0) return;
    front_.run_dense([count](const World* world, Wave* items) {
      for_each_dense(0, count, [=](Slot i) { aim_at_layers_stage(world, items, i); });
    });
    front_.cross_layers(count, [&](Slot slot, uint layer, Slot next_slot) {
      return layer_stage(&world_, &wave, slot, layer, next_slot);
    });
  }

  void end_rays(const World* world, Wave* wave) {
    SlotList escaped;
    SlotList landed;
    escaped.choose(front_.count, [&](Slot i) { return has_escaped(wave, i); });
    landed.choose(front_.count, [&](Slot i) { return !has_escaped(wave, i); });
    if (world->constants.bounces > 0)
      prefetch_triangles(*world, landed, [&](Slot i) { return wave->solid.rays.triangle[i]; });
    uint64_t rays = 0;
    const auto end_path = [&](uint sums, const LightPath& path) {
      add_to_corners(path.hats, pilot_moments(&path), 1, wave_sums_.moments_of(sums));
      rays += path.rays;
    };
    for (const Slot i : escaped)
      end_path(wave->sums[i], escape_stage(world, wave, i, wave_sums_.light_of(wave->sums[i])));
    uint bounced = 0;
    for (const Slot i : landed) {
      const uint patch = wave->paths.patch[i];
      LightPath path;
      uint target = VB_NONE;
      if (land_stage(world, wave, i, wave_sums_.light_of(wave->sums[i]), &path, &target)) {
        put_path(&wave->paths, bounced, &path);
        wave->paths.patch[bounced++] = patch;
        continue;
      }
      if (target != VB_NONE)
        result_.links[path.depth].push_back(make_link(world, &path, patch, target));
      end_path(wave->sums[i], path);
    }
    front_.count = bounced;
    result_.rays += rays;
  }

  void keep_sums(const Constants& constants) {
    size_t sums = 0;
    for (const auto [patch, depth] : wave_sums_.owners()) {
      Vec4* moments = plan_.moments_of(patch);
      for (size_t corner = 0; corner < 3; ++corner)
        moments[corner] = moments[corner] + wave_sums_.moments_of(sums)[corner];
      block_sums_.add_light(constants, patch, depth, wave_sums_.light_of(sums++));
    }
  }

  Wavefront front_;
  const World& world_;
  const BlockToTrace& block_;
  BlockPlan plan_;
  TracedBlock& result_;
  WaveSums wave_sums_;
  BlockSums block_sums_;
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
                 TracedBlock& result) {
  result.reset(world.constants.bounces);
  std::make_unique<BlockTracer>(world, isa, block, scratch, result)->run();
}

}  // namespace vbake::kernel
