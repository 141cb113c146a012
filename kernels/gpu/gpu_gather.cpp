#include "kernels/gpu/gpu_lane.h"

namespace vbake::kernel {

SiteShares::SiteShares(size_t site_count, const std::vector<Spread>& by_sheet) : sites(site_count) {
  const auto for_each_share = [&](const auto& visit) {
    for (uint sheet = 0; sheet < by_sheet.size(); ++sheet) {
      for (uint corner = 0; corner < 3; ++corner) {
        const float scale = by_sheet[sheet].scale[corner];
        if (scale > 0) visit(sites[by_sheet[sheet].site[corner]], Share{sheet, corner, scale});
      }
    }
  };
  for_each_share([](Span& site, const Share&) { ++site.count; });
  uint first = 0;
  for (Span& site : sites) {
    site.first = first;
    first += site.count;
    site.count = 0;
  }
  shares.resize(first);
  for_each_share(
      [&](Span& site, const Share& share) { shares[site.first + site.count++] = share; });
}

Spread shift_sites(Spread spread, size_t first_site) {
  for (uint& site : spread.site) site += static_cast<uint>(first_site);
  return spread;
}

void gather_on_gpu(const GpuState& state, Workbench& bench, std::span<BlockToGather> blocks) {
  constexpr uint kLongestRun = 256;
  const uint columns = state.constants.row.columns;
  for (size_t table = 0; table < state.earlier.size(); ++table) {
    std::vector<Link> links;
    std::vector<Span> runs;
    std::vector<Spread> spreads;
    size_t sites = 0;
    for (const BlockToGather& block : blocks) {
      uint patch = VB_NONE;
      for (const Link& link : block.links[table]) {
        if (patch != patch_of_link(&link) || runs.back().count == kLongestRun) {
          patch = patch_of_link(&link);
          runs.push_back({static_cast<uint>(runs.size()), static_cast<uint>(links.size()), 0});
          spreads.push_back(shift_sites(block.spreads[patch], sites));
        }
        ++runs.back().count;
        links.push_back(link);
      }
      sites += block.rows.size() / columns;
    }
    if (links.empty()) continue;
    const Buffer& sheets = bench.reserve<Vec4>(Workbench::kSheets, runs.size() * 3 * columns);
    bench.launch("gather_runs", runs.size(), state.constants, bench.upload(Workbench::kRuns, runs),
                 bench.upload(Workbench::kLinks, links), state.earlier[table], sheets);
    const SiteShares shares(sites, spreads);
    bench.launch("spread_sheets", sites * columns, bench.upload(Workbench::kSites, shares.sites),
                 bench.upload(Workbench::kShares, shares.shares), columns, 1U, 3 * columns, 0U,
                 sheets, bench.reserve<Vec4>(Workbench::kRows, sites * columns));
    const auto brought = bench.download<Vec4>(Workbench::kRows, sites * columns);
    const Vec4* next = brought.data();
    for (BlockToGather& block : blocks) {
      for (Vec4& value : block.rows) value = value + *next++;
    }
  }
}

}  // namespace vbake::kernel
