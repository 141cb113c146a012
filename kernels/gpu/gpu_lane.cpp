#include "kernels/gpu/gpu_lane.h"

#include <cstring>

#include "kernels/gpu/survey.h"

namespace vbake::kernel {
namespace {

template <class T>
constexpr size_t kWordsOf = sizeof(T) / sizeof(uint);

// Moves `words` past the value.
template <class T>
T take_from(const uint*& words) {
  T value;
  std::memcpy(&value, words, sizeof value);
  words += kWordsOf<T>;
  return value;
}

}  // namespace

void GpuLane::pack_input(std::span<const BlockToTrace> blocks) {
  const Constants& constants = state_.waves.value().world.constants;
  const BlockToTrace& any = blocks.front();
  Chunk& chunk = input_.chunk = {0,
                                 0,
                                 any.samples,
                                 any.has_pilot,
                                 any.seen,
                                 count_head_columns(constants.row),
                                 count_patch_sums(constants)};
  input_.is_at_points = std::ranges::any_of(blocks, &BlockToTrace::is_at_points);
  for (const BlockToTrace& block : blocks) {
    chunk.patches += static_cast<uint>(block.patches.size());
    chunk.sites += block.sites;
  }
  const size_t patch_words = chunk.patches * kWordsOf<ChunkPatch>;
  input_.words.resize(patch_words + chunk.sites + 1 + size_t{3} * chunk.patches);
  uint* packed = input_.words.data();
  uint* first_terms = packed + patch_words;
  uint* const corners = first_terms + chunk.sites + 1;
  uint first_site = 0;
  uint first_corner = 0;
  input_.terms = 0;
  for (const BlockToTrace& block : blocks) {
    for (uint p = 0; p < block.patches.size(); ++p, packed += kWordsOf<ChunkPatch>) {
      ChunkPatch own{block.patches[p], block.seed_of(p), p};
      for (uint& site : own.patch.site) site += first_site;
      std::memcpy(packed, &own, sizeof own);
    }
    const std::span firsts(first_terms + first_site, block.sites + 1);
    group_by_owner(firsts, std::span(corners + input_.terms, 3 * block.patches.size()),
                   [&](const auto& visit) {
                     uint corner = first_corner;
                     for (const Patch& patch : block.patches) {
                       for (size_t c = 0; c < 3; ++c, ++corner) {
                         if (patch.share[c] > 0) visit(patch.site[c], corner);
                       }
                     }
                   });
    for (uint& first : firsts) first += input_.terms;
    input_.terms = firsts.back();
    first_site += block.sites;
    first_corner += 3 * static_cast<uint>(block.patches.size());
  }
  input_.words.resize(patch_words + chunk.sites + 1 + input_.terms);
}

void GpuLane::unpack_output(std::span<const BlockToTrace> blocks,
                            std::span<TracedBlock> results) const {
  const uint* words = output_.data();
  const auto totals = take_from<ChunkTotals>(words);
  for (size_t b = 0; b < blocks.size(); ++b) {
    results[b].rays = b == 0 ? rays_of(totals) : 0;
    results[b].samples.resize(blocks[b].sites);
    for (SiteSamples& site : results[b].samples) site = take_from<SiteSamples>(words);
  }
  for (size_t b = 0; b < blocks.size(); ++b) {
    results[b].fit_sums.clear();
    if (!blocks[b].seen) continue;
    results[b].fit_sums.reserve(blocks[b].patches.size());
    for (const Patch& patch : blocks[b].patches) {
      const auto sums = take_from<FitSums>(words);
      state_.queue.require_sane(sums.triangle == patch.triangle);
      if (sums.weight > 0) results[b].fit_sums.push_back(sums);
    }
  }
}

void GpuLane::trace(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) {
  trace_into(
      nullptr, 0, true, [](const ChunkLinks&) { return true; }, blocks, results);
}

void GpuLane::trace_into(const DeviceTables* tables, uint first_row, bool copies_light,
                         const OfferLinks& offer_links, std::span<const BlockToTrace> blocks,
                         std::span<TracedBlock> results) {
  pack_input(blocks);
  GpuQueue& queue = state_.queue;
  const Constants& constants = state_.waves.value().world.constants;
  const size_t columns = constants.row.columns;
  const uint sites = input_.chunk.sites;
  const size_t depths = copies_light ? constants.bounces + 1 : 0;
  rows_.resize(depths * sites * columns);
  std::optional<HostLinks> links;
  {
    const std::lock_guard turn(state_.mutex);
    const DeviceTables into =
        tables != nullptr ? *tables
                          : DeviceTables{queue.reserve<Vec4>(Scratch::kRows, rows_.size()), sites};
    const ChunkLinks found = trace_chunk(state_.waves.value(), input_, into, first_row, output_);
    std::vector<Download> light;
    for (uint depth = 0; depth < depths; ++depth) {
      light.emplace_back(
          into.buffer, into.at(depth, first_row).first * columns,
          std::span(rows_).subspan(size_t{depth} * sites * columns, sites * columns));
    }
    if (copies_light) queue.read(light);
    if (constants.bounces > 0 && offer_links(found))
      links = download_links(queue, found, input_.terms);
  }
  unpack_output(blocks, results);
  for (TracedBlock& result : results) {
    result.light.resize(depths);
    result.links.clear();
  }
  const Vec4* next = rows_.data();
  for (size_t depth = 0; depth < depths; ++depth) {
    for (size_t b = 0; b < blocks.size(); next += blocks[b++].sites * columns)
      results[b].light[depth].assign(next, next + blocks[b].sites * columns);
  }
  if (links) split_links(*links, blocks, results);
}

void GpuLane::gather(std::span<BlockToGather> blocks) {
  const Constants& constants = state_.constants;
  std::vector<uint> sites;
  rows_.clear();
  for (const BlockToGather& block : blocks) {
    sites.push_back(static_cast<uint>(block.rows.size() / constants.row.columns));
    rows_.insert(rows_.end(), block.rows.begin(), block.rows.end());
  }
  const HostLinks joined = join_links(blocks, sites);
  {
    const std::lock_guard turn(state_.mutex);
    GpuQueue& queue = state_.queue;
    const ChunkLinks links = upload_links(queue, joined);
    const DeviceRows rows{queue.reserve<Vec4>(Scratch::kRows, rows_.size())};
    queue.write({{rows.buffer, std::as_bytes(std::span(rows_))}});
    for (uint list = 0; list < state_.earlier.size(); ++list)
      gather_list(queue, constants, links, list, {state_.earlier[list]}, rows);
    if (!blocks.front().samples.empty()) balance_rows(queue, constants, links, rows);
    queue.read({{rows.buffer, 0, std::span(rows_)}});
  }
  const Vec4* next = rows_.data();
  for (BlockToGather& block : blocks) {
    std::copy_n(next, block.rows.size(), block.rows.begin());
    next += block.rows.size();
  }
}

}  // namespace vbake::kernel
