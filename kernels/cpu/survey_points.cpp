#include "kernels/cpu/survey_points.h"

#include "kernels/transport/stages.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {
namespace {

// Calls visit() for each wave of survey paths.
template <class Visit>
void for_each_wave(Wavefront& front, std::span<const Samples> points, uint64_t& rays,
                   const Visit& visit) {
  const auto finish_wave = [&] {
    front.start(0, Purpose::kSurvey);
    visit();
    for (uint i = 0; i < front.count; ++i) rays += front.wave.paths.rays[i];
    front.count = 0;
  };
  for (Samples left : points) {
    while (left.next < left.end) {
      front.queue(left);
      if (front.is_full()) finish_wave();
    }
  }
  if (front.count > 0) finish_wave();
}

// Calls found(path, its Sight) for each path for which is_wanted(path). With Query::kAny,
// a ray that hits anything sees nothing.
template <class IsWanted, class Found>
void trace_survey_rays(Wavefront& front, Query query, const IsWanted& is_wanted,
                       const Found& found) {
  Wave& wave = front.wave;
  uint rays = 0;
  for (uint i = 0; i < front.count; ++i) {
    if (!is_wanted(i)) continue;
    const LightPath path = get_path(&wave.paths, i);
    const Ray ray = make_ray(&front.world, &path, path.direction);
    put_path_ray(&wave.solid, rays++, i, ray, can_hit(&ray));
    wave.paths.rays[i] += can_hit(&ray) ? 1U : 0U;
  }
  front.trace(query, kCastsSolid, wave.solid, rays);
  for (uint slot = 0; slot < rays; ++slot) {
    const uint hit = wave.solid.rays.triangle[slot];
    prefetch(&front.world.triangles[hit + (hit == VB_NONE ? 1 : 0)]);
  }
  for (uint slot = 0; slot < rays; ++slot) {
    const LightPath path = get_path(&wave.paths, wave.solid.path[slot]);
    const Ray ray = get_ray(&wave.solid.rays, slot);
    const Hit hit = get_hit(&wave.solid.rays, slot);
    found(wave.solid.path[slot], Sight{seen_along(&front.world, &path, &ray, &hit), hit.distance});
  }
}

// Calls found(path, its solid angle) for each path that the eye sees, and for which
// is_wanted(path).
template <class IsWanted, class Found>
void trace_eye_rays(Wavefront& front, const Eye& eye, const IsWanted& is_wanted,
                    const Found& found) {
  Wave& wave = front.wave;
  std::array<float, kPathsPerWave> angles{};
  uint rays = 0;
  for (uint i = 0; i < front.count; ++i) {
    const LightPath path = get_path(&wave.paths, i);
    Ray ray{};
    angles[i] = aim_at_eye(&front.world, &path, &eye, &ray);
    if (angles[i] == 0 || !is_wanted(i)) continue;
    put_path_ray(&wave.solid, rays++, i, ray, can_hit(&ray));
    ++wave.paths.rays[i];
  }
  front.trace(Query::kAny, kCastsSolid, wave.solid, rays);
  for (uint slot = 0; slot < rays; ++slot) {
    const uint i = wave.solid.path[slot];
    if (wave.solid.rays.triangle[slot] == VB_NONE) found(i, angles[i]);
  }
}

constexpr auto kEveryPath = [](uint /*path*/) { return true; };

}  // namespace

std::vector<Sight> look_around(Wavefront& front, std::span<const Samples> points, uint64_t& rays) {
  std::vector<Sight> sights;
  for_each_wave(front, points, rays, [&] {
    trace_survey_rays(front, Query::kClosest, kEveryPath,
                      [&](uint, Sight sight) { sights.push_back(sight); });
  });
  return sights;
}

std::vector<float> look_from_eye(Wavefront& front, std::span<const Samples> points, const Eye& eye,
                                 uint64_t& rays) {
  std::vector<float> angles;
  for_each_wave(front, points, rays, [&] {
    const size_t first = angles.size();
    angles.resize(first + front.count);
    trace_eye_rays(front, eye, kEveryPath, [&](uint i, float angle) { angles[first + i] = angle; });
  });
  return angles;
}

std::vector<uchar> try_points(Wavefront& front, std::span<const Samples> points,
                              std::span<const Patch> patches, uint64_t& rays) {
  std::vector<uchar> kept;
  for_each_wave(front, points, rays, [&] {
    std::array<float, kPathsPerWave> lacking{};
    for (uint i = 0; i < front.count; ++i) {
      const LightPath path = get_path(&front.wave.paths, i);
      lacking[i] = draw_lacking(&path, &patches[front.wave.paths.patch[i]]);
    }
    for (const Eye& eye : std::span(front.world.eyes, front.world.constants.eyes)) {
      trace_eye_rays(
          front, eye, [&](uint i) { return lacking[i] >= 0; },
          [&](uint i, float angle) { lacking[i] -= eye.weight * angle; });
    }
    const std::array<float, kPathsPerWave> before = lacking;
    for (const Query query : {Query::kAny, Query::kClosest}) {
      const auto is_wanted = [&](uint i) {
        return needs_survey_ray(before[i]) && needs_escape(before[i]) == (query == Query::kAny);
      };
      trace_survey_rays(front, query, is_wanted,
                        [&](uint i, Sight sight) { lacking[i] -= sight.seen; });
    }
    for (uint i = 0; i < front.count; ++i) kept.push_back(lacking[i] < 0 ? 1 : 0);
  });
  return kept;
}

}  // namespace vbake::kernel
