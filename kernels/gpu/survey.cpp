#include "kernels/gpu/survey.h"

#include <numeric>

namespace vbake::kernel {
namespace {

void launch_survey_rays(Waves& waves, uint eye, float eye_weight) {
  waves.launch_stage("aim_survey", 0, eye);
  waves.launch_stage("trace_solid", 0);
  waves.launch_stage("end_survey_rays", 0, eye, eye_weight);
}

}  // namespace

std::vector<Vec4> survey_triangles(Waves& waves, std::span<const uint> points,
                                   std::optional<uint> eye, uint64_t& rays) {
  GpuQueue& queue = waves.queue;
  std::vector<uint> firsts(points.size() + 1);
  std::inclusive_scan(points.begin(), points.end(), firsts.begin() + 1);
  const Items items{queue.upload(firsts).front(), static_cast<uint>(points.size()), firsts.back()};
  const Buffer tallies = queue.allocate(points.size() * sizeof(Vec4));
  const Buffer& totals = queue.reserve<ChunkTotals>(Scratch::kOutput, 1);
  queue.clear(tallies, tallies.bytes);
  queue.clear(totals, sizeof(ChunkTotals));
  waves.for_each(items, 1, [&] {
    waves.launch_stage("start_survey", 0, items.firsts, 0U, items.firsts);
    launch_survey_rays(waves, eye.value_or(VB_NONE), 1);
    waves.launch_stage("tally_survey", 0, items.firsts, eye.value_or(VB_NONE), tallies);
    waves.count_rays(totals);
  });
  std::vector<Vec4> found(points.size());
  ChunkTotals counted{};
  queue.read({{tallies, 0, std::span(found)}, {totals, 0, std::span(&counted, 1)}});
  rays += rays_of(counted);
  return found;
}

Marks reserve_kept_points(GpuQueue& queue, uint points) {
  return {queue.reserve<uint>(Scratch::kKept, count_words_of_marks(points)),
          queue.reserve<uint>(Scratch::kKeptBefore, count_words_of_marks(points) + 1)};
}

Marks try_points(Waves& waves, const Items& points, const Buffer& patches, const Buffer& totals) {
  Marks kept = reserve_kept_points(waves.queue, points.count);
  waves.for_each(points, 1, [&] {
    waves.launch_stage("start_survey", 0, points.firsts, 1U, patches);
    for (uint e = 0; e < waves.world.eyes.size(); ++e)
      launch_survey_rays(waves, e, waves.world.eyes[e].weight);
    launch_survey_rays(waves, VB_NONE, 0);
    waves.launch("keep_points", count_words_of_marks(waves.items_in_wave()), 0, kept.bits);
    waves.count_rays(totals);
  });
  waves.queue.scan(kept, count_words_of_marks(points.count));
  return kept;
}

}  // namespace vbake::kernel
