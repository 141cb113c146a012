#include "bake/fit/regions.h"

#include <glm/gtc/type_ptr.hpp>

#include "bake/fit/stencils.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

// Small enough to stay in the cache, and large enough to measure the scale of its own noise.
constexpr uint32_t kLeastRegionSize = 2048;

}  // namespace

// Sites are numbered island by island.
std::vector<Region> cut_regions(std::span<const kernel::Vertex> vertices,
                                std::span<const kernel::Triangle> triangles, uint32_t sites) {
  std::vector<uint32_t> lowest_sites(triangles.size(), VB_NONE);
  std::vector<uint32_t> reaches(sites);
  for (size_t t = 0; t < triangles.size(); ++t) {
    const uint32_t* corners = triangles[t].vertex;
    if (corners[0] >= vertices.size()) continue;
    const auto [low, high] = std::minmax(
        {vertices[corners[0]].site, vertices[corners[1]].site, vertices[corners[2]].site});
    lowest_sites[t] = low;
    reaches[low] = std::max(reaches[low], high);
  }
  std::vector<Region> regions(1);
  std::vector<uint32_t> regions_of_sites(sites);
  for (uint32_t site = 0, reach = 0; site < sites; ++site) {
    if (reach < site && std::min(regions.back().sites.count, sites - site) >= kLeastRegionSize)
      regions.push_back({{site, 0}, {}, {}});
    ++regions.back().sites.count;
    regions_of_sites[site] = static_cast<uint32_t>(regions.size() - 1);
    reach = std::max(reach, reaches[site]);
  }
  for (uint32_t t = 0; t < triangles.size(); ++t) {
    if (lowest_sites[t] == VB_NONE) continue;
    Region& region = regions[regions_of_sites[lowest_sites[t]]];
    region.triangles.push_back(t);
    region.corners.push_back(glm::make_vec3(triangles[t].vertex));
  }
  return regions;
}

// A region that would keep one thread busy for too long has all threads to itself. The others have
// one each, the largest first.
void for_each_region(std::span<const Region> regions,
                     const std::function<void(const Region&)>& visit) {
  std::vector<const Region*> order;
  size_t sites = 0;
  for (const Region& region : regions) sites += order.emplace_back(&region)->sites.count;
  std::ranges::sort(order, std::greater(), [](const Region* own) { return own->sites.count; });
  const size_t large =
      std::max(sites / (2 * static_cast<size_t>(thread_count())), 2 * kSitesPerRun);
  std::span left(order);
  for (; !left.empty() && left.front()->sites.count > large; left = left.subspan(1))
    visit(*left.front());
  parallel_for(left.size(), [&](size_t i) { visit(*left[i]); });
}

}  // namespace vbake
