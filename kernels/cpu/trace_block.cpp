// Runs stages.h on the CPU, over a block's patches in order: the rays of one wave start close
// together, so the BVH's nodes and the patches' sums stay in the cache. Paths that bounce move to
// the front of the wave, and new ones fill the rest.
#include "kernels/cpu/trace_block.h"

#include <algorithm>
#include <utility>

#include "kernels/block_plan.h"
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
        sh_error_(3 * block.patches.size() * world.constants.row.coefficients),
        set_aside_(size_t{world.constants.bounces + 1} * 3 * world.constants.row.columns + 3) {
    scratch.assign(block.patches.size() * (set_aside_.size() - 3), Vec4{});
    sums_.values = scratch.data();
    result.reset(world.constants.bounces);
  }

  void run() {
    while (plan_.next_round()) {
      std::vector<uint> kept_points;
      std::vector<Samples> runs = plan_samples(kept_points);
      for (auto run = runs.begin(); run != runs.end() || front_.count > 0;) {
        const uint bounced = front_.count;
        front_.bounce();
        for (; run != runs.end() && !front_.is_full(); run += run->next == run->end ? 1 : 0)
          front_.queue(*run);
        front_.start(bounced, Purpose::kSamples);
        advance_wave(bounced);
        guard_precision(run != runs.end() ? run->patch_index : VB_NONE);
      }
    }
    run_with(front_.isa, [&] { make_rows(); });
  }

 private:
  float* sh_error_of(size_t patch, size_t corner) {
    return &sh_error_[(3 * patch + corner) * world_.constants.row.coefficients];
  }

  // The round's samples. Those of a patch with `tries` point into `kept_points`.
  std::vector<Samples> plan_samples(std::vector<uint>& kept_points) {
    std::vector<Samples> runs;
    std::vector<Samples> trials;
    for (uint p = 0; p < block_.patches.size(); ++p) {
      const Run run = plan_.plan_run(p);
      runs.push_back({&block_.patches[p], p, run.seed, run.middle, run.next, run.end});
      if (run.points > 0) trials.push_back({&block_.patches[p], p, run.seed, 0, 0, run.points});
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

  // Calls work(world, wave), compiled for the instruction set and for the usual rows.
  template <class Work>
  void run_specialized(const Work& work) {
    if (world_.wheels != nullptr) return work(&world_, &front_.wave);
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
    });
    sample_wave_lights(front_, sums_);
    trace_paths();
    run_specialized([&](const World* world, Wave* wave) { end_rays(world, wave); });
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
      float* sums = sh_error_of(patch, 0);
      for (size_t k = 0; k < size; ++k) sums[k] += sh_error[k];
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
    for (uint i = 0, end = front_.count; i < end; ++i) {
      escaped.add_if(has_escaped(wave, i), i);
      landed.add_if(!has_escaped(wave, i), i);
      const uint hit = wave->solid.rays.triangle[i];
      __builtin_prefetch(&world->triangles[hit == VB_NONE ? 0 : hit]);
    }
    const PatchSums sums = sums_;
    uint64_t rays = 0;
    const auto end_path = [&](uint patch, const LightPath& path) {
      add_to_corners(path.hats, pilot_moments(&path), 1, plan_.moments_of(patch));
      rays += path.rays;
    };
    for (const Slot i : escaped) {
      const uint patch = wave->paths.patch[i];
      end_path(patch, escape_stage(world, wave, i,
                                   sums.at(world->constants, patch, wave->paths.depth[i])));
    }
    uint bounced = 0;
    for (const Slot i : landed) {
      const uint patch = wave->paths.patch[i];
      LightPath path;
      uint target = VB_NONE;
      if (land_stage(world, wave, i, sums.at(world->constants, patch, wave->paths.depth[i]), &path,
                     &target)) {
        put_path(&wave->paths, bounced, &path);
        wave->paths.patch[bounced++] = patch;
        continue;
      }
      if (target != VB_NONE)
        result_.links[path.depth].push_back(make_link(world, &path, patch, target));
      end_path(patch, path);
    }
    front_.count = bounced;
    result_.rays += rays;
  }

  Vec4& sum_of(size_t p, size_t i) {
    return i < 3 ? plan_.moments_of(p)[i] : sums_.at(world_.constants, p, 0)[i - 3];
  }

  // A long float sum would lose precision. So while one patch fills wave after wave, the sums of
  // each wave are set aside. `patch` is the one that the next wave begins with.
  void guard_precision(uint patch) {
    if (patch == last_patch_ && patch != VB_NONE) {
      for (size_t i = 0; i < set_aside_.size(); ++i)
        set_aside_[i] = set_aside_[i] + std::exchange(sum_of(patch, i), {});
      has_set_aside_ = true;
    } else if (std::exchange(has_set_aside_, false)) {
      for (size_t i = 0; i < set_aside_.size(); ++i)
        sum_of(last_patch_, i) = sum_of(last_patch_, i) + std::exchange(set_aside_[i], {});
    }
    last_patch_ = patch;
  }

  void make_rows() {
    const uint coefficients = world_.constants.row.coefficients;
    const uint columns = world_.constants.row.columns;
    plan_.finish(result_);
    for (uint depth = 0; depth <= world_.constants.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.patch_weights.size(); ++p)
        add_patch_to_sites(&result_.patch_weights[p], sums_.at(world_.constants, p, depth), columns,
                           rows.data());
    }

    std::vector<float> sh_error(size_t{block_.sites} * coefficients);
    for (size_t p = 0; p < result_.patch_weights.size(); ++p) {
      const PatchWeights& weights = result_.patch_weights[p];
      for (size_t corner = 0; corner < 3; ++corner) {
        for (uint k = 0; k < coefficients; ++k)
          sh_error[weights.site[corner] * coefficients + k] +=
              weights.scale[corner] * sh_error_of(p, corner)[k];
      }
    }
    const std::vector<bool> spinning = plan_.spinning_sites();
    for (size_t site = 0; site < block_.sites; ++site)
      apply_control_variate(&world_, &sh_error[site * coefficients], spinning[site],
                            &result_.light[0][site * columns]);
  }

  Wavefront front_;
  const World& world_;
  const BlockToTrace& block_;
  BlockPlan plan_;
  PatchSums sums_;
  TracedBlock& result_;
  std::vector<float> sh_error_;
  std::vector<Vec4> set_aside_;
  bool has_set_aside_ = false;
  uint last_patch_ = VB_NONE;
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
                 TracedBlock& result) {
  std::make_unique<BlockTracer>(world, isa, block, scratch, result)->run();
}

}  // namespace vbake::kernel
