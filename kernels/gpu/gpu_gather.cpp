#include "kernels/gpu/gpu_lane.h"

namespace vbake::kernel {

TermsBySite::TermsBySite(size_t site_count, const std::vector<PatchWeights>& weights)
    : sites(site_count) {
  const auto for_each_term = [&](const auto& visit) {
    for (uint sums = 0; sums < weights.size(); ++sums) {
      for (uint corner = 0; corner < 3; ++corner) {
        const float weight = weights[sums].scale[corner];
        if (weight > 0) visit(sites[weights[sums].site[corner]], SiteTerm{sums, corner, weight});
      }
    }
  };
  for_each_term([](SiteTerms& site, const SiteTerm&) { ++site.terms; });
  uint first = 0;
  for (SiteTerms& site : sites) {
    site.first_term = first;
    first += site.terms;
    site.terms = 0;
  }
  terms.resize(first);
  for_each_term(
      [&](SiteTerms& site, const SiteTerm& term) { terms[site.first_term + site.terms++] = term; });
}

PatchWeights shift_sites(PatchWeights weights, size_t first_site) {
  for (uint& site : weights.site) site += static_cast<uint>(first_site);
  return weights;
}

void gather_on_gpu(const GpuState& state, DeviceBuffers& buffers, std::span<BlockToGather> blocks) {
  constexpr uint kMaxLinksPerRun = 256;
  const uint columns = state.constants.row.columns;
  for (size_t table = 0; table < state.earlier.size(); ++table) {
    std::vector<Link> links;
    std::vector<LinkRun> runs;
    std::vector<PatchWeights> patch_weights;
    size_t sites = 0;
    for (const BlockToGather& block : blocks) {
      uint patch = VB_NONE;
      for (const Link& link : block.links[table]) {
        if (patch != patch_of_link(&link) || runs.back().links == kMaxLinksPerRun) {
          patch = patch_of_link(&link);
          runs.push_back({static_cast<uint>(links.size()), 0});
          patch_weights.push_back(shift_sites(block.patch_weights[patch], sites));
        }
        ++runs.back().links;
        links.push_back(link);
      }
      sites += block.rows.size() / columns;
    }
    if (links.empty()) continue;
    const Buffer& partial_sums =
        buffers.reserve<Vec4>(DeviceBuffers::kPartialSums, runs.size() * 3 * columns);
    buffers.launch(
        "gather_links", runs.size(), state.constants, buffers.upload(DeviceBuffers::kRuns, runs),
        buffers.upload(DeviceBuffers::kLinks, links), state.earlier[table], partial_sums);
    const TermsBySite by_site(sites, patch_weights);
    buffers.launch("sum_sites", sites * columns,
                   buffers.upload(DeviceBuffers::kSites, by_site.sites),
                   buffers.upload(DeviceBuffers::kTerms, by_site.terms), columns, 1U, 3 * columns,
                   0U, partial_sums, buffers.reserve<Vec4>(DeviceBuffers::kRows, sites * columns));
    const auto gathered = buffers.download<Vec4>(DeviceBuffers::kRows, sites * columns);
    const Vec4* next = gathered.data();
    for (BlockToGather& block : blocks) {
      for (Vec4& value : block.rows) value = value + *next++;
    }
  }
}

}  // namespace vbake::kernel
