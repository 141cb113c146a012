#include "bake/scene/sky.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "bake/scene/mesh.h"
#include "bake/scene/morton.h"
#include "kernels/transport/octahedron.h"
#include "kernels/transport/sh.h"

namespace vbake {
namespace {

using std::numbers::pi;

// Sky that is this many times brighter than the mean of the rest becomes a spot.
constexpr double kSpotBrightness = 3;
// A smaller picture's pixels are subdivided, so that every cell receives some.
constexpr size_t kMinSkyColumns = 1024;

struct SkyCell {
  double solid_angle = 0;
  glm::dvec3 power{0};
  glm::dvec3 weighted_direction{0};  // the sum of directions, weighted by power
};

double peak(glm::dvec3 color) { return std::max({color.r, color.g, color.b}); }

// Bins an equirectangular picture into octahedral cells. The picture's top row is +Y, its centre is
// +X, and three quarters across is +Z.
std::vector<SkyCell> gather_cells(const HdrImage& picture, double degrees, double intensity) {
  const auto width = static_cast<size_t>(picture.width);
  const auto height = static_cast<size_t>(picture.height);
  const size_t columns = (kMinSkyColumns + width - 1) / width * width;
  const size_t rows = (kMinSkyColumns / 2 + height - 1) / height * height;
  std::vector<glm::dvec2> around;
  for (size_t x = 0; x < columns; ++x) {
    const double azimuth =
        2 * pi *
        ((static_cast<double>(x) + 0.5) / static_cast<double>(columns) - 0.5 - degrees / 360);
    around.emplace_back(std::cos(azimuth), std::sin(azimuth));
  }
  std::vector<SkyCell> cells(size_t{VB_SKY_SIDE} * VB_SKY_SIDE);
  const double step = pi / static_cast<double>(rows);
  for (size_t y = 0; y < rows; ++y) {
    const double polar_angle = (static_cast<double>(y) + 0.5) * step;
    const double radius = std::sin(polar_angle);
    const double rise = std::cos(polar_angle);
    const double solid_angle = 4 * pi * radius * std::sin(step / 2) / static_cast<double>(columns);
    const float* row = &picture.rgb[3 * width * (y * height / rows)];
    for (size_t x = 0; x < columns; ++x) {
      const glm::dvec3 direction(radius * around[x].x, rise, radius * around[x].y);
      const glm::dvec3 power =
          glm::dvec3(from_kernel(row + 3 * (x * width / columns))) * (solid_angle * intensity);
      SkyCell& cell = cells[kernel::cell_of_direction(to_kernel(direction), VB_SKY_SIDE)];
      cell.solid_angle += solid_angle;
      cell.power += power;
      cell.weighted_direction += direction * peak(power);
    }
  }
  return cells;
}

// Spots are listed in Morton order, so that stratified picks spread over the sky.
std::vector<kernel::SkySpot> list_spots(std::vector<SkyCell> bright) {
  std::ranges::stable_sort(bright, {}, [](const SkyCell& cell) {
    return morton_code(glm::normalize(cell.weighted_direction) / 2.0);
  });
  double total = 0;
  for (const SkyCell& cell : bright) total += peak(cell.power);
  std::vector<kernel::SkySpot> spots;
  double cumulative = 0;
  for (const SkyCell& cell : bright) {
    kernel::SkySpot& spot = spots.emplace_back();
    cumulative += peak(cell.power);
    spot.cdf = static_cast<float>(cumulative / total);
    store(glm::normalize(cell.weighted_direction), spot.direction);
    store(cell.power * (total / peak(cell.power) / pi), spot.light);
  }
  return spots;
}

}  // namespace

std::vector<glm::vec3> project_sky(const Settings& settings, size_t count) {
  std::vector<glm::dvec3> sums(count, glm::dvec3(0));
  if (!settings.sky_picture) {
    sums[0] = settings.sky * (settings.sky_intensity / VB_SH_CONSTANT);
    return {sums.begin(), sums.end()};
  }
  for (const SkyCell& cell : gather_cells(*settings.sky_picture->content, settings.sky_rotation,
                                          settings.sky_intensity)) {
    if (peak(cell.power) <= 0) continue;
    std::array<float, VB_MAX_COEFFICIENTS> sh{};
    kernel::evaluate_sh(to_kernel(glm::normalize(cell.weighted_direction)), VB_MAX_COEFFICIENTS,
                        sh.data());
    for (size_t k = 0; k < count; ++k) sums[k] += cell.power * double{sh.at(k)};
  }
  return {sums.begin(), sums.end()};
}

SplitSky split_sky(const HdrImage& picture, double degrees, double intensity) {
  const std::vector<SkyCell> cells = gather_cells(picture, degrees, intensity);
  double mean = 0;
  for (const SkyCell& cell : cells) mean += peak(cell.power) / (4 * pi);

  double rest = 0;
  for (const SkyCell& cell : cells)
    rest += std::min(peak(cell.power), kSpotBrightness * mean * cell.solid_angle) / (4 * pi);

  SplitSky sky{{}, std::vector<kernel::Vec4>(VB_MAX_COEFFICIENTS), {}, static_cast<float>(mean)};
  std::vector<SkyCell> bright;
  for (uint32_t c = 0; c < cells.size(); ++c) {
    SkyCell cell = cells[c];
    const double limit = kSpotBrightness * rest * cell.solid_angle;
    if (peak(cell.power) > limit) {
      // The brighter a cell is, the less of it stays in the map, so that a sun causes no fireflies.
      const double share = limit / peak(cell.power);
      const glm::dvec3 kept = cell.power * (share * share);
      bright.push_back({0, cell.power - kept, cell.weighted_direction});
      cell.power = kept;
    }
    sky.map.push_back(kernel::with_w(to_kernel(cell.power / cell.solid_angle), 0));
    std::array<float, VB_MAX_COEFFICIENTS> sh{};
    kernel::evaluate_sh(kernel::direction_of_cell(c, VB_SKY_SIDE), VB_MAX_COEFFICIENTS, sh.data());
    for (size_t k = 0; k < sh.size(); ++k)
      sky.map_sh[k] = sky.map_sh[k] + kernel::with_w(to_kernel(cell.power), 0) * sh[k];
  }
  std::erase_if(bright, [](const SkyCell& cell) { return peak(cell.power) <= 0; });
  sky.spots = list_spots(std::move(bright));
  return sky;
}

}  // namespace vbake
