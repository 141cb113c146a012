#include "kernels/gpu/chunk_links.h"

namespace vbake::kernel {
namespace {

constexpr uint kPartsPerLaunch = 1U << 17;  // keeps a launch short, for a desktop's watchdog

void join_terms(std::span<const BlockToGather> blocks, std::span<const uint> sites,
                HostLinks& joined) {
  joined.first_terms.resize(joined.sites + 1);
  joined.terms.resize(size_t{3} * joined.patches);
  group_by_owner(joined.first_terms, std::span(joined.terms), [&](const auto& visit) {
    uint corner = 0;
    uint first_site = 0;
    for (size_t b = 0; b < blocks.size(); first_site += sites[b++]) {
      for (const PatchWeights& weights : blocks[b].patch_weights) {
        for (size_t c = 0; c < 3; ++c, ++corner) {
          if (weights.scale[c] > 0) visit(first_site + weights.site[c], {corner, weights.scale[c]});
        }
      }
    }
  });
  joined.terms.resize(joined.first_terms.back());
}

}  // namespace

// The CPU's links are not quite in the order of their patches, so all are sorted.
HostLinks join_links(std::span<const BlockToGather> blocks, std::span<const uint> sites) {
  HostLinks joined;
  const size_t lists = blocks.front().links.size();
  size_t links = 0;
  for (size_t b = 0; b < blocks.size(); ++b) {
    joined.patches += static_cast<uint>(blocks[b].patch_weights.size());
    for (const SiteSamples& site : blocks[b].samples) joined.imbalances.push_back(site.imbalance);
    joined.imbalances.resize(joined.sites += sites[b]);
    for (const std::vector<Link>& list : blocks[b].links) links += list.size();
  }
  join_terms(blocks, sites, joined);
  joined.first_links.resize(lists * joined.patches + 1);
  joined.links.resize(links);
  group_by_owner(joined.first_links, std::span(joined.links), [&](const auto& visit) {
    uint first_patch = 0;
    for (size_t list = 0; list < lists; ++list) {
      for (const BlockToGather& block : blocks) {
        for (const Link& link : block.links[list]) visit(first_patch + patch_of_link(&link), link);
        first_patch += static_cast<uint>(block.patch_weights.size());
      }
    }
  });
  for (size_t list = 0; list <= lists; ++list)
    joined.list_starts.push_back(joined.first_links[list * joined.patches]);
  return joined;
}

void split_links(const HostLinks& links, std::span<const BlockToTrace> blocks,
                 std::span<TracedBlock> results) {
  std::vector<float> weights(size_t{3} * links.patches);
  for (const SiteTerm& term : links.terms) weights[term.corner] = term.weight;
  size_t first = 0;
  for (size_t b = 0; b < blocks.size(); ++b) {
    const size_t patches = blocks[b].patches.size();
    results[b].links.resize(links.list_starts.size() - 1);
    for (size_t list = 0; list < results[b].links.size(); ++list) {
      const uint* first_links = &links.first_links[list * links.patches + first];
      results[b].links[list].assign(links.links.begin() + first_links[0],
                                    links.links.begin() + first_links[patches]);
    }
    results[b].patch_weights.resize(patches);
    for (size_t p = 0; p < patches; ++p, ++first) {
      std::copy_n(blocks[b].patches[p].site, 3, results[b].patch_weights[p].site);
      std::copy_n(&weights[3 * first], 3, results[b].patch_weights[p].scale);
    }
  }
}

ChunkLinks upload_links(GpuQueue& queue, const HostLinks& links) {
  const std::vector<Buffer> copies = queue.upload(links.first_terms, links.terms, links.imbalances,
                                                  links.first_links, links.links);
  return {links.patches, links.sites, links.list_starts, copies[0],
          copies[1],     copies[2],   copies[3],         copies[4]};
}

HostLinks download_links(GpuQueue& queue, const ChunkLinks& links, uint terms) {
  HostLinks copy{links.patches, links.sites, links.list_starts};
  copy.terms.resize(terms);
  copy.first_links.resize((links.list_starts.size() - 1) * links.patches + 1);
  copy.links.resize(links.list_starts.back());
  queue.read({{links.terms, 0, std::span(copy.terms)},
              {links.first_links, 0, std::span(copy.first_links)},
              {links.links, 0, std::span(copy.links)}});
  const auto is_in_chunk = [&](const SiteTerm& term) { return term.corner / 3 < links.patches; };
  queue.require_sane(std::ranges::is_sorted(copy.first_links) &&
                     copy.first_links.back() == copy.links.size() &&
                     std::ranges::all_of(copy.terms, is_in_chunk));
  return copy;
}

void gather_list(GpuQueue& queue, const Constants& constants, const ChunkLinks& links, uint list,
                 const DeviceRows& earlier, const DeviceRows& rows) {
  const uint count = links.list_starts[list + 1] - links.list_starts[list];
  if (count == 0) return;
  const uint columns = constants.row.columns;
  const uint parts = links.patches + count / VB_LINKS_PER_SUM;
  const Buffer& partial_sums =
      queue.reserve<Vec4>(Scratch::kPatchSums, size_t{3} * parts * columns);
  const Arguments own_list(links.patches, links.first_links, list);
  for (uint first = 0; first < parts; first += kPartsPerLaunch) {
    queue.launch("gather_links", std::min(parts - first, kPartsPerLaunch), first, constants,
                 own_list, links.links, earlier.buffer, earlier.first, partial_sums);
  }
  queue.launch("add_gathered", size_t{links.sites} * columns, columns, own_list, links.first_terms,
               links.terms, partial_sums, rows.buffer, rows.first);
}

void balance_rows(GpuQueue& queue, const Constants& constants, const ChunkLinks& links,
                  const DeviceRows& rows) {
  queue.launch("balance_rows", links.sites, constants, links.imbalances, rows.buffer, rows.first);
}

}  // namespace vbake::kernel
