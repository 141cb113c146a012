#include "bake/setup/survey.h"

#include "bake/parallel.h"
#include "kernels/cpu/survey_points.h"
#include "kernels/gpu/gpu_device.h"
#include "kernels/gpu/survey.h"
#include "kernels/transport/survey.h"

#include <utility>

namespace vbake {
namespace {

constexpr double kRaysPerTriangle = 2;  // plus as many again, shared out by area
constexpr double kMinExtraRays = 16384;
constexpr double kMaxExtraRays = 1 << 19;  // these are for large triangles, which need no more
constexpr float kMinSeen = 0.001F;
constexpr uint32_t kManyRays = 128;
constexpr double kSizePadding = 0.15;  // as a share of the mean triangle size
constexpr double kMaxSize = 0.5;       // more samples than this needs are lost on one triangle
constexpr double kMinKeptShare = 0.2;  // bounds the survey rays that one kept point can cost
constexpr double kWeightOfEyes = 9;    // together, as a multiple of all other viewers
constexpr double kMinVariance = 0.1;   // of a sample; lamps add some that a survey cannot see

// Means over a triangle's survey rays.
struct SurveyTally {
  float seen = 0;     // from around
  float escaped = 0;  // the share of rays that escaped
  float near = 0;     // the share that ended within the triangle's own length
  float eyed = 0;     // the seen weight that the eyes add
  float eyed_most = 0;
  uint32_t points = 0;
};

class Surveyor {
 public:
  // Chooses the scale's `rays_per_area`, if that is 0.
  Surveyor(const Mesh& mesh, const kernel::World& world, kernel::Isa isa, kernel::GpuDevice* gpu,
           SurveyScale& scale)
      : mesh_(mesh),
        world_(world),
        isa_(isa),
        gpu_(gpu),
        tallies_(mesh.triangles.size()),
        capped_areas_(tallies_.size()) {
    const double area = parallel_sum(tallies_.size(), [&](size_t t) {
      capped_areas_[t] = std::min(mesh.area(mesh.triangles[t]), kMaxSize * kMaxSize);
      return mesh.has_sites(mesh.triangles[t]) ? capped_areas_[t] : 0;
    });
    const double extra = std::clamp(kRaysPerTriangle * static_cast<double>(mesh.triangles.size()),
                                    kMinExtraRays, kMaxExtraRays);
    if (scale.rays_per_area == 0) scale.rays_per_area = extra / area;
    for (size_t t = 0; t < tallies_.size(); ++t) {
      const kernel::Triangle& triangle = mesh.triangles[t];
      if (!mesh.has_sites(triangle) || kernel::is_point(&triangle)) continue;
      tallies_[t].points = static_cast<uint32_t>(
          kRaysPerTriangle + std::min(scale.rays_per_area * capped_area(t) + 0.5, 4096.0));
    }
  }

  double capped_area(size_t triangle) const { return capped_areas_[triangle]; }

  void look_from_around() {
    const std::vector<kernel::Vec4> sights =
        gpu_ != nullptr
            ? tally_on_gpu({})
            : tally_on_cpu(kernel::look_around, [&](uint32_t t, kernel::Vec3 tally,
                                                    kernel::Sight sight, float share) {
                return kernel::tally_sight(&world_, t, tally, sight.seen, sight.distance, share);
              });
    for (size_t t = 0; t < tallies_.size(); ++t)
      tallies_[t] = {sights[t].x, sights[t].y, sights[t].z, 0, 0, tallies_[t].points};
    // One ray in very many that slips out of a gap does not make the triangle a seen one.
    for (SurveyTally& tally : tallies_) {
      if (tally.points < kManyRays || tally.escaped * static_cast<float>(tally.points) > 1.5F)
        continue;
      tally.seen -= std::exchange(tally.escaped, 0);
    }
  }

  // Gives the eye the weight at which all that it sees counts `multiple` times as much as all that
  // is seen from around, or 0 if it sees nothing. With no `multiple`, the eye keeps its weight.
  void look_from_eye(kernel::Eye& eye, uint32_t index, std::optional<double> multiple) {
    const auto look = [&](kernel::Wavefront& front, std::span<const kernel::Samples> points,
                          uint64_t& rays) {
      return kernel::look_from_eye(front, points, eye, rays);
    };
    const std::vector<kernel::Vec4> mean_and_most =
        gpu_ != nullptr
            ? tally_on_gpu(index)
            : tally_on_cpu(look, [](uint32_t, kernel::Vec3 tally, float angle, float share) {
                return kernel::tally_angle(tally, angle, share);
              });
    double around = 1e-12;
    double from_eye = 0;
    for (size_t t = 0; t < tallies_.size(); ++t) {
      around += capped_area(t) * tallies_[t].seen;
      from_eye += capped_area(t) * mean_and_most[t].x;
    }
    if (multiple)
      eye.weight = from_eye > 1e-20 ? static_cast<float>(*multiple * around / from_eye) : 0;
    for (size_t t = 0; t < tallies_.size(); ++t) {
      tallies_[t].eyed += eye.weight * mean_and_most[t].x;
      tallies_[t].eyed_most += eye.weight * mean_and_most[t].y;
    }
  }

  // A triangle's own few rays give a noisy estimate, so it is blended with its neighbours' mean.
  void blend_with_neighbours(uint32_t sites) {
    const auto fields_of = [](const SurveyTally& tally) {
      return glm::vec4(tally.seen, tally.escaped, tally.near, tally.eyed);
    };
    std::vector<std::pair<glm::vec4, float>> around(sites, {glm::vec4(0), 0});
    for (size_t t = 0; t < tallies_.size(); ++t) {
      if (tallies_[t].points == 0) continue;
      for (const uint32_t vertex : mesh_.triangles[t].vertex) {
        auto& [sum, count] = around[mesh_.vertices[vertex].site];
        sum += fields_of(tallies_[t]);
        ++count;
      }
    }
    parallel_for_batched(tallies_.size(), [&](size_t t) {
      SurveyTally& tally = tallies_[t];
      if (tally.points == 0) return;
      glm::vec4 sum(0);
      float count = 0;
      for (const uint32_t vertex : mesh_.triangles[t].vertex) {
        sum += around[mesh_.vertices[vertex].site].first;
        count += around[mesh_.vertices[vertex].site].second;
      }
      const auto points = static_cast<float>(tally.points);
      const glm::vec4 blend = glm::mix(sum / count, fields_of(tally), points / (points + 16));
      tally = {blend.x, blend.y, blend.z, blend.w, tally.eyed_most, tally.points};
    });
  }

  const std::vector<SurveyTally>& tallies() const { return tallies_; }
  uint64_t rays() const { return rays_; }

 private:
  std::vector<kernel::Vec4> tally_on_gpu(std::optional<uint32_t> eye) {
    std::vector<uint32_t> points(tallies_.size());
    std::ranges::transform(tallies_, points.begin(), &SurveyTally::points);
    uint64_t rays = 0;
    std::vector<kernel::Vec4> found = kernel::survey_triangles(gpu_->waves(), points, eye, rays);
    rays_ += rays;
    return found;
  }

  // add(triangle, its tally, what `look` finds at a point, the share of the triangle that the point
  // stands for) returns the new tally.
  template <class Look, class Add>
  std::vector<kernel::Vec4> tally_on_cpu(const Look& look, const Add& add) {
    std::vector<kernel::Vec4> sums(tallies_.size());
    const size_t size = std::clamp<size_t>(tallies_.size() / 64, 1, 8192);
    parallel_for((tallies_.size() + size - 1) / size, [&](size_t batch) {
      std::vector<kernel::Patch> patches(std::min(size, tallies_.size() - batch * size));
      std::vector<kernel::Samples> points;
      auto t = static_cast<uint32_t>(batch * size);
      for (kernel::Patch& patch : patches) {
        points.push_back(
            {.patch = &patch, .seed = kernel::seed_of_triangle(t), .end = tallies_[t].points});
        patch.triangle = t++;
      }
      uint64_t rays = 0;
      const auto found = look(*std::make_unique<kernel::Wavefront>(world_, isa_), points, rays);
      rays_ += rays;
      auto next = found.begin();
      for (const kernel::Samples& own : points) {
        kernel::Vec3 tally{};
        for (uint32_t i = 0; i < own.end; ++i)
          tally = add(own.patch->triangle, tally, *next++, 1 / static_cast<float>(own.end));
        sums[own.patch->triangle] = kernel::with_w(tally, 0);
      }
    });
    return sums;
  }

  const Mesh& mesh_;
  const kernel::World& world_;
  kernel::Isa isa_;
  kernel::GpuDevice* gpu_;
  std::vector<SurveyTally> tallies_;
  std::vector<double> capped_areas_;
  std::atomic<uint64_t> rays_ = 0;
};

// The error, a sum of area * seen * variance / samples, is least with samples in proportion to the
// root of area * seen * variance. Sizes are padded, since small parts are looked at closely.
// Chooses the padding, if that is 0.
std::vector<double> share_out_samples(const Surveyor& surveyor, double& padding) {
  const std::vector<SurveyTally>& tallies = surveyor.tallies();
  std::vector<double> shares(tallies.size());
  double sizes = 0;
  double weights = 1e-30;
  for (size_t t = 0; t < tallies.size(); ++t) {
    const SurveyTally& tally = tallies[t];
    if (tally.seen + tally.eyed < kMinSeen) continue;
    const double variance = kMinVariance + tally.escaped * (1 - tally.escaped);
    shares[t] = std::sqrt((tally.seen + tally.eyed) * variance);
    sizes += shares[t] * std::sqrt(surveyor.capped_area(t));
    weights += shares[t];
  }
  if (padding == 0) padding = kSizePadding * sizes / weights;
  for (size_t t = 0; t < tallies.size(); ++t)
    shares[t] *= std::sqrt(surveyor.capped_area(t)) + padding;
  return shares;
}

}  // namespace

Survey survey_surface(KernelScene& scene, uint32_t sites, const std::vector<bool>& crossed,
                      const kernel::World& world, kernel::Isa isa, kernel::GpuDevice* gpu) {
  Survey survey;
  SurveyScale& scale = survey.scale;
  if (scene.is_excerpt()) scale = scene.scale_of_whole.front();
  Surveyor surveyor(scene.mesh, world, isa, gpu, scale);
  surveyor.look_from_around();
  for (uint32_t e = 0; e < scene.eyes.size(); ++e) {
    const double multiple = kWeightOfEyes / static_cast<double>(scene.eyes.size());
    surveyor.look_from_eye(scene.eyes[e], e,
                           scene.is_excerpt() ? std::nullopt : std::optional(multiple));
    if (scene.eyes[e].weight == 0) survey.blind_eyes.push_back(e);
  }
  if (gpu != nullptr) gpu->waves().world.set_eyes(gpu->state().queue, scene.eyes);
  surveyor.blend_with_neighbours(sites);
  survey.rays = surveyor.rays();

  const std::vector<double> shares = share_out_samples(surveyor, scale.size_padding);
  survey.triangles.resize(shares.size());
  survey.seen_areas.resize(sites);
  double total = 0;
  for (size_t t = 0; t < shares.size(); ++t) {
    if (shares[t] == 0) continue;
    const SurveyTally& tally = surveyor.tallies()[t];
    const float seen = tally.seen + tally.eyed;
    for (const uint32_t vertex : scene.mesh.triangles[t].vertex)
      survey.seen_areas[scene.mesh.vertices[vertex].site] +=
          seen * static_cast<float>(surveyor.capped_area(t));
    // With nothing near it, a triangle is seen alike all over, and its points need no trials.
    if (!crossed[t] && tally.near == 0) {
      survey.triangles[t] = {0, static_cast<float>(shares[t]), seen, seen};
      total += shares[t];
      continue;
    }
    // Where few survey rays escape, the ceiling is lowered so that indoor points are still kept.
    const float ceiling = std::clamp(10 * tally.escaped, VB_SEEN_INDOORS, 1.0F) +
                          std::max(tally.eyed, tally.eyed_most);
    const double kept =
        (tally.escaped * std::min(ceiling, 1.0F) + tally.seen - tally.escaped + tally.eyed) /
        ceiling;
    const double points = shares[t] / std::max(kept, kMinKeptShare) / VB_SAMPLES_PER_POINT;
    survey.triangles[t] = {1, static_cast<float>(points), ceiling, seen};
    total += points * kept * VB_SAMPLES_PER_POINT;
  }
  if (scale.points_per_share == 0 && total > 0) scale.points_per_share = sites / total;
  for (TrianglePlan& plan : survey.triangles)
    plan.points = static_cast<float>(plan.points * scale.points_per_share);
  return survey;
}

}  // namespace vbake
