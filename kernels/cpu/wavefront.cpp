#include "kernels/cpu/wavefront.h"

#include "kernels/bvh/scene_bvh.h"
#include "kernels/transport/stages.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {

void Wavefront::queue(Samples& samples) {
  const uint first = count;
  count += std::min(samples.end - samples.next, kPathsPerWave - first);
  const uint first_index = samples.next - first;
  run_with(isa, [&] {
    const RunStart run{facet_of(&world, &world.triangles[samples.patch->triangle]),
                       samples.place != nullptr ? *samples.place : fixed_point_of(samples.patch),
                       samples.patch_index, samples.seed, samples.middle};
    for_each_dense(first, count, [&run, first_index, to = &wave](Slot i) {
      const uint index = first_index + static_cast<uint>(i);
      queue_start(to, i, &run, index, index);
    });
  });
  for (uint i = first; samples.points != nullptr && i < count; ++i)
    wave.starts.point[i] = samples.points[(first_index + i) / VB_SAMPLES_PER_POINT];
  samples.next += count - first;
}

void Wavefront::start(uint first, Purpose purpose) {
  const uint survey_bits = purpose == Purpose::kSurvey ? ~0U : 0U;
  run_dense([first, end = count, survey_bits](const World* own, Wave* items) {
    for_each_dense(first, end, [=](Slot i) {
      const uint seed = items->paths.seed[i];
      start_stage(own, items, i, (survey_seed(seed) & survey_bits) | (seed & ~survey_bits));
    });
  });
}

void Wavefront::bounce() {
  run_dense([end = count](const World* own, Wave* items) {
    for_each_dense(0, end, [=](Slot i) { bounce_stage(own, items, i); });
  });
}

void Wavefront::trace(Query query, Casting casting, PathRays& queue, uint rays) {
  const Tracer& tracer = *world.bvhs->by_casting[casting];
  tracer.trace(query, queue.rays, rays);
  if (world.wheels == nullptr) return;
  uint spinning = 0;
  for (uint slot = 0; slot < rays; ++slot) {
    if (wheel_of_mask(queue.rays.mask[slot]) != 0)
      aim_at_wheel_stage(&world, &wave, &queue, slot, spinning++);
  }
  tracer.trace(query, wave.wheels.rays, spinning);
  for (uint i = 0; i < spinning; ++i) {
    const Hit hit = get_hit(&wave.wheels.rays, i);
    if (hit.triangle != VB_NONE) put_hit(&queue.rays, wave.wheels.path[i], &hit);
  }
}

}  // namespace vbake::kernel
