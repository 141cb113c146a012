#include "bake/compare/neighbourhoods.h"

#include <algorithm>
#include <bit>

#include "bake/compare/surface_shares.h"
#include "bake/scene/morton.h"
#include "bake/settings/outputs.h"

namespace vbake {
namespace {

constexpr int kDeepestCell = 16;
constexpr uint64_t kFacingMask = 7;
constexpr double kSitesOfSmallestCell = 0.5;  // where points lie over triangles

// The fit smooths, so about this many sites err together. Bounces give all sites a share of their
// variance in common. Both were measured between seeds.
constexpr double kSitesThatErrTogether = 4;
constexpr double kCommonVariance = 0.04;
// Where the light is even, the fit smooths much further, but a mean keeps its samples' noise. The
// bound on the noise of the part's mean tells that, and about this share of the bound is real.
constexpr double kTrueShareOfBound = 0.5;
// A site's samples cannot show light that they all missed, but those of its part and of the asset
// can. So it counts as at least these shares of their noise. A direction in the dark hangs on a
// stray ray, which the bound on the noise of its part's mean allows for.
struct LeastNoise {
  double of_part = 0.3;
  double of_asset = 0.5;
  double of_part_mean = 0.3;  // for a whole neighbourhood
};
constexpr LeastNoise kLeastNoiseOfDirections{0.6, 0.5, 1};

int depth_of(uint64_t cell) { return static_cast<int>(std::bit_width(cell) - 1) / 3; }

struct ExtentSums {
  double area = 0;
  double squared_areas = 0;
  glm::dvec3 moment{0};

  void operator+=(const ExtentSums& other) {
    area += other.area;
    squared_areas += other.squared_areas;
    moment += other.moment;
  }
};

// Each term is weighted by its point's area.
struct LightSums {
  glm::dvec3 features{0};
  glm::dvec3 squared_features{0};
  double noise = 0;
  double squared_noise = 0;

  void operator+=(const LightSums& other) {
    features += other.features;
    squared_features += other.squared_features;
    noise += other.noise;
    squared_noise += other.squared_noise;
  }
};

// `unsmoothed` is the noise that the mean would have if the fit left each site its own samples.
LocalLight average_light(const LightSums& sums, double area, double unsmoothed) {
  if (area == 0) return {};
  const glm::dvec3 means = sums.features / area;
  const glm::dvec3 variances = sums.squared_features / area - means * means;
  const double sites = sums.squared_noise > 0 ? sums.noise * sums.noise / sums.squared_noise : 1;
  const double noise = sums.noise / area;
  const double variance_left =
      std::min(kSitesThatErrTogether / (kSitesThatErrTogether + sites - 1) + kCommonVariance, 1.0);
  return {means,
          static_cast<float>(std::clamp(unsmoothed, noise * std::sqrt(variance_left), noise)),
          static_cast<float>(std::sqrt(std::max({variances.x, variances.y, variances.z, 0.0})))};
}

}  // namespace

bool is_neighbourhood_code(uint64_t code) {
  return code > kFacingMask && std::bit_width(code) % 3 == 1 &&
         depth_of(code >> 3) <= kDeepestCell && (code & kFacingMask) < 7;
}

// The margins are odd, so that the planes of a regular mesh do not lie between two cells.
PartGrid::PartGrid(const Bounds& bounds) : low(bounds.low), size(1e-30) {
  for (int axis = 0; axis < 3; ++axis) size = std::max(size, bounds.high[axis] - low[axis]);
  low -= 0.0137 * size;
  size *= 1.0331;
}

glm::dvec3 PartGrid::centre_of(NeighbourhoodCode code) const {
  glm::dvec3 share(0.5);
  for (code >>= 3; code > 1; code >>= 3)
    share = (share + glm::dvec3(code >> 2 & 1, code >> 1 & 1, code & 1)) / 2.0;
  return low + share * size;
}

UsualNoise measure_usual_noise(const Result& result, std::span<const std::string> outputs) {
  UsualNoise usual;
  for (const std::string& output : outputs) {
    double sum = 0;
    for (size_t p = 0; p < result.parts.size(); ++p) {
      const double noise = result.noise.at(output).parts[p].vertex;
      if (std::isfinite(noise)) sum += noise * result.parts[p].vertices.count;
    }
    usual[output] = sum / static_cast<double>(result.positions.size());
  }
  return usual;
}

GriddedPart::GriddedPart(const Result& result, size_t part, const PartGrid& grid, Sampling sampling)
    : vertex_count_(result.parts[part].vertices.count) {
  const bool at_vertices = sampling == Sampling::kAtVertices;
  const std::vector<SurfaceShare> shares =
      (at_vertices ? share_at_vertices : share_over_triangles)(result, part);
  std::vector<std::pair<uint64_t, uint32_t>> order(shares.size());
  for (uint32_t s = 0; s < shares.size(); ++s) {
    const uint64_t octants = morton_code((shares[s].position - grid.low) / grid.size - 0.5);
    order[s] = {octants << 3 |
                    facing_of(result.normals[result.parts[part].vertices.first + shares[s].vertex]),
                s};
  }
  std::ranges::sort(order);
  members_.reserve(shares.size());
  for (const auto& [key, s] : order) {
    const auto& [position, vertex, area, vertex_area] = shares[s];
    if (points_.empty() || points_.back().key != key) points_.push_back({key, 0, 0, position});
    Point& point = points_.back();
    point.area += area;
    point.site_area =
        at_vertices ? point.area : std::lerp(point.site_area, vertex_area, area / point.area);
    members_.push_back({vertex, static_cast<uint32_t>(points_.size() - 1), area});
  }
  for (const Point& point : points_) site_count_ += point.area / point.site_area;
}

Range GriddedPart::find_points(uint64_t cell) const {
  const int depth = depth_of(cell);
  const uint64_t octants = cell ^ uint64_t { 1 } << 3 * depth;
  const auto first_from = [&](uint64_t start) {
    const uint64_t key = start << 3 * (kDeepestCell + 1 - depth);
    return static_cast<uint32_t>(std::ranges::lower_bound(points_, key, {}, &Point::key) -
                                 points_.begin());
  };
  const uint32_t first = first_from(octants);
  return {first, first_from(octants + 1) - first};
}

void GriddedPart::add_codes(uint64_t cell, Range points, const FacingCounts& of_parent,
                            std::vector<NeighbourhoodCode>& codes) const {
  FacingCounts counts{points.count};
  double sites = 0;
  for (const Point& point : std::span(points_).subspan(points.first, points.count)) {
    ++counts[point.key & kFacingMask];
    sites += point.area / point.site_area;
  }
  for (uint64_t facing = 0; facing < counts.size(); ++facing) {
    const size_t count = counts[facing];
    if (count > 0 && count != of_parent[facing] && (facing == 0 || count < points.count))
      codes.push_back(cell << 3 | facing);
  }
  if (sites < kSitesOfSmallestCell ||
      points_[points.first].key >> 3 == points_[points.end() - 1].key >> 3)
    return;
  const auto octant_of = [&, shift = 3 * (kDeepestCell - depth_of(cell))](uint32_t point) {
    return points_[point].key >> shift & 7;
  };
  for (uint32_t first = points.first, end = first; first < points.end(); first = end) {
    while (end < points.end() && octant_of(end) == octant_of(first)) ++end;
    add_codes(cell << 3 | octant_of(first), {first, end - first}, counts, codes);
  }
}

std::vector<NeighbourhoodCode> GriddedPart::list_codes() const {
  std::vector<NeighbourhoodCode> codes;
  if (!points_.empty()) add_codes(1, {0, static_cast<uint32_t>(points_.size())}, {}, codes);
  std::ranges::sort(codes);
  return codes;
}

// Calls finish(index, sums) for each code. One pass over a cell serves all of its facings.
template <class Sums, class Finish>
void GriddedPart::sum_each(std::span<const NeighbourhoodCode> codes, std::span<const Range> runs,
                           const std::vector<Sums>& by_point, const Finish& finish) const {
  std::array<Sums, 7> by_facing;
  for (size_t n = 0; n < codes.size(); ++n) {
    if (n == 0 || codes[n] >> 3 != codes[n - 1] >> 3) {
      by_facing = {};
      for (uint32_t s = runs[n].first; s < runs[n].end(); ++s)
        by_facing[points_[s].key & kFacingMask] += by_point[s];
      for (size_t facing = 1; facing < by_facing.size(); ++facing)
        by_facing[0] += by_facing[facing];
    }
    finish(n, by_facing[codes[n] & kFacingMask]);
  }
}

PartLight GriddedPart::measure(std::span<const NeighbourhoodCode> codes, const Result& result,
                               size_t part, const UsualNoise& outputs) const {
  std::vector<Range> runs(codes.size());
  for (size_t n = 0; n < codes.size(); ++n)
    runs[n] =
        n > 0 && codes[n] >> 3 == codes[n - 1] >> 3 ? runs[n - 1] : find_points(codes[n] >> 3);
  std::vector<ExtentSums> extents(points_.size());
  std::ranges::transform(points_, extents.begin(), [](const Point& point) {
    return ExtentSums{point.area, point.area * point.site_area, point.position * point.area};
  });
  PartLight light{std::vector<Neighbourhood>(codes.size()), {}};
  sum_each(codes, runs, extents, [&](size_t n, const ExtentSums& sums) {
    light.neighbourhoods[n] = {codes[n]};
    if (sums.area > 0)
      light.neighbourhoods[n] = {codes[n], sums.area,
                                 static_cast<float>(sums.area * sums.area / sums.squared_areas),
                                 sums.moment / sums.area};
  });

  for (const auto& [output, usual_noise] : outputs) {
    const VertexArray& array = result.data.at(output);
    const Noise& noise = result.noise.at(output);
    const size_t width = array.width();
    const auto [x, y, z] = output_of(output).feature_columns();
    const LeastNoise least =
        output_of(output).form == Form::kDirection ? kLeastNoiseOfDirections : LeastNoise();
    const double least_noise =
        std::max(least.of_part * noise.parts[part].vertex, least.of_asset * usual_noise);
    std::vector<LightSums> by_point(points_.size());
    for (const Member& member : members_) {
      const size_t v = result.parts[part].vertices.first + member.vertex;
      const float* row = &array.values[v * width];
      const glm::dvec3 features(row[x], row[y], row[z]);
      by_point[member.point] += {features * member.area, features * features * member.area,
                                 std::max<double>(noise.vertices[v], least_noise) * member.area};
    }
    for (size_t p = 0; p < points_.size(); ++p)
      by_point[p].squared_noise =
          by_point[p].noise * by_point[p].noise * (points_[p].site_area / points_[p].area);
    std::vector<LocalLight>& own = light.outputs[output];
    own.resize(codes.size());
    sum_each(codes, runs, by_point, [&](size_t n, const LightSums& sums) {
      const Neighbourhood& extent = light.neighbourhoods[n];
      own[n] = average_light(
          sums, extent.area,
          kTrueShareOfBound * noise.parts[part].mean * std::sqrt(site_count_ / extent.sites));
      own[n].noise =
          std::max(own[n].noise, static_cast<float>(least.of_part_mean * noise.parts[part].mean));
    });
  }
  return light;
}

std::vector<float> GriddedPart::spread_largest(std::span<const NeighbourhoodCode> codes,
                                               std::span<const float> values) const {
  std::vector<float> by_point(points_.size());
  for (size_t n = 0; n < codes.size(); ++n) {
    if (!(values[n] > 0)) continue;
    const Range run = find_points(codes[n] >> 3);
    const uint64_t facing = codes[n] & kFacingMask;
    for (uint32_t s = run.first; s < run.end(); ++s) {
      if (facing == 0 || facing == (points_[s].key & kFacingMask))
        by_point[s] = std::max(by_point[s], values[n]);
    }
  }
  std::vector<float> by_vertex(vertex_count_);
  for (const Member& member : members_)
    by_vertex[member.vertex] = std::max(by_vertex[member.vertex], by_point[member.point]);
  return by_vertex;
}

}  // namespace vbake
