#include "bake/setup/blocks.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "bake/setup/sites.h"
#include "io/bad_input.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

// The surface fit's budget, as shares of --samples. The rest pays for its survey rays, and for the
// one sample that even the least triangle takes.
constexpr float kSeenShare = 0.66F;
constexpr float kAreaShare = 0.22F;

constexpr uint32_t kUsualBlocks = 128;  // for each fit
constexpr uint32_t kMinSitesPerBlock = 32;

// Large blocks sample fewer triangles twice; a small scene needs small blocks to keep threads busy.
uint32_t sites_per_block(uint32_t sites) {
  return std::clamp(sites / kUsualBlocks, kMinSitesPerBlock, kernel::kMaxSitesPerBlock);
}

// The ways in which each site is sampled, in the order of their rows.
std::vector<Fit> list_fits(Fit fit, bool has_bounces) {
  if (fit == Fit::kArea || (fit == Fit::kPoint && !has_bounces)) return {fit};
  return {Fit::kArea, fit};
}

// A stand-in for the corner's angle, which grows with the angle and needs no trigonometry.
double corner_angle_weight(const Mesh& mesh, const kernel::Triangle& triangle, size_t corner) {
  const glm::dvec3 a = mesh.edge(triangle, corner);
  const glm::dvec3 b = mesh.edge(triangle, corner, 2);
  const double lengths = glm::length(a) * glm::length(b);
  return std::sqrt(std::max(lengths > 0 ? 1 - glm::dot(a, b) / lengths : 0, 1e-12));
}

// The point fit samples a vertex from just inside each of its triangles, clear of any wall that
// meets the vertex. Returns that offset as a barycentric weight.
float corner_inset(const Mesh& mesh, const kernel::Triangle& triangle, size_t corner) {
  const float clearance = 20 * mesh.ray_offset(triangle);
  const float inward = glm::length(mesh.edge(triangle, corner) + mesh.edge(triangle, corner, 2));
  return clearance / std::max(inward, 3 * clearance);
}

// Scales each site's shares, which start as areas or corner angles, to sum to 1.
void normalise_shares(std::vector<kernel::Patch>& patches, uint32_t sites) {
  std::vector<double> totals(sites);
  for (const kernel::Patch& patch : patches) {
    for (size_t corner = 0; corner < 3; ++corner) totals[patch.site[corner]] += patch.share[corner];
  }
  for (kernel::Patch& patch : patches) {
    for (size_t corner = 0; corner < 3; ++corner) {
      if (patch.share[corner] == 0) continue;
      patch.share[corner] = static_cast<float>(patch.share[corner] / totals[patch.site[corner]]);
    }
  }
}

// For each block, the triangles that have a corner in it.
std::vector<std::vector<uint32_t>> list_triangles(const Mesh& mesh, uint32_t sites, uint32_t size) {
  std::vector<std::vector<uint32_t>> by_block((sites + size - 1) / size);
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    if (!mesh.has_sites(mesh.triangles[t])) continue;
    for (const uint32_t vertex : mesh.triangles[t].vertex) {
      std::vector<uint32_t>& own = by_block[mesh.vertices[vertex].site / size];
      if (own.empty() || own.back() != t) own.push_back(t);
    }
  }
  return by_block;
}

}  // namespace

std::vector<Range> BlockTable::blocks_with(Range sites) const {
  std::vector<Range> runs;
  for (uint32_t b = 0; b < blocks.size(); ++b) {
    const Block& block = blocks[b];
    if (block.first_site >= sites.end() || block.first_site + block.rows.count <= sites.first)
      continue;
    if (runs.empty() || blocks[runs.back().first].fit != block.fit) runs.push_back({b, 0});
    ++runs.back().count;
  }
  return runs;
}

Range BlockTable::rows_of(Range run) const {
  const uint32_t first = blocks[run.first].rows.first;
  return {first, blocks[run.end() - 1].rows.end() - first};
}

uint32_t count_blocks(const Mesh& mesh, Fit fit, bool has_bounces, uint32_t most) {
  const uint32_t enough =
      most * (most <= kUsualBlocks ? kMinSitesPerBlock : kernel::kMaxSitesPerBlock);
  const uint32_t sites = count_sites(mesh, enough);
  const uint32_t size = sites_per_block(sites);
  const auto fits = static_cast<uint32_t>(list_fits(fit, has_bounces).size());
  return std::min((sites + size - 1) / size * fits, most);
}

BlockedMesh cut_blocks(const Mesh& mesh, uint32_t sites, Fit fit, bool has_bounces) {
  const uint32_t size = sites_per_block(sites);
  const std::vector<std::vector<uint32_t>> triangles = list_triangles(mesh, sites, size);
  BlockedMesh blocked;
  for (const Fit own : list_fits(fit, has_bounces)) {
    for (uint32_t first = 0; first < sites; first += size) {
      blocked.table.blocks.push_back(
          {{blocked.table.row_count(), std::min(size, sites - first)}, first, own});
      blocked.triangles.push_back(triangles[first / size]);
    }
  }
  return blocked;
}

std::vector<kernel::Patch> make_patches(const Mesh& mesh, const Block& block,
                                        std::span<const uint32_t> triangles,
                                        std::span<const TrianglePlan> plans,
                                        std::vector<kernel::Patch> patches) {
  const Fit fit = block.fit;
  const Range sites{block.first_site, block.rows.count};
  patches.clear();
  patches.reserve(triangles.size());
  for (const uint32_t t : triangles) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    const TrianglePlan plan = fit == Fit::kSurface ? plans[t] : TrianglePlan();
    if (fit == Fit::kSurface && plan.points == 0) continue;
    if (fit != Fit::kPoint)
      patches.push_back({t, {}, {}, 0, plan.tries, plan.points, plan.ceiling});
    const double area = mesh.area(triangle);
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t site = mesh.vertices[triangle.vertex[corner]].site - sites.first;
      if (site >= sites.count) continue;
      if (fit == Fit::kPoint)
        patches.push_back({t, {}, {}, corner_inset(mesh, triangle, corner), 0, 0, 0});
      patches.back().site[corner] = site;
      patches.back().share[corner] = static_cast<float>(
          fit == Fit::kPoint ? corner_angle_weight(mesh, triangle, corner) : area);
    }
  }
  if (patches.size() >> VB_PATCH_BITS != 0)
    reject("over a million triangles meet at a few vertices");
  normalise_shares(patches, sites.count);
  return patches;
}

kernel::BlockToTrace plan_block(const Settings& settings, const BlockTable& table, uint32_t index,
                                std::vector<kernel::Patch> patches) {
  const Block& block = table.blocks[index];
  const bool seen = block.fit == Fit::kSurface;
  const float share = settings.fit == Fit::kSurface ? (seen ? kSeenShare : kAreaShare) : 1;
  // The surface fit's blocks share a seed, so that a triangle in two blocks gets the same points in
  // both.
  const uint32_t seed =
      kernel::mix_bits(kernel::mix_bits(~settings.seed) + (seen ? VB_NONE : index));
  return {std::move(patches),
          block.rows.count,
          share * static_cast<float>(settings.samples.value()),
          seen,
          seed,
          settings.fit != Fit::kSurface};
}

}  // namespace vbake
