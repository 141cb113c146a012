#include "bake/refine/t_junctions.h"

#include <set>

#include "bake/parallel.h"
#include "bake/scene/disjoint_sets.h"
#include "bake/setup/sites.h"
#include "kernels/bvh/generic_bvh.h"

namespace vbake {
namespace {

constexpr double kOnEdge = 0.8 * kWeldDistance;  // so that the stitched vertex is welded
constexpr float kLeastJump = 0.005F;             // of the mean light
constexpr float kJumpEvidence = 9;               // times what noise would give

// Calls visit(item) for the items of each leaf that the segment passes through.
template <class Visit>
void walk_segment(const kernel::GenericNode& node, glm::dvec3 start, glm::dvec3 step,
                  const Visit& visit) {
  std::ranges::for_each(node.items, visit);
  for (size_t c = 0; c < node.children.size(); ++c) {
    const RTCBounds& box = node.bounds[c];
    const glm::dvec3 low =
        (glm::dvec3(box.lower_x, box.lower_y, box.lower_z) - kOnEdge - start) / step;
    const glm::dvec3 high =
        (glm::dvec3(box.upper_x, box.upper_y, box.upper_z) + kOnEdge - start) / step;
    const glm::dvec3 enter = glm::min(low, high);
    const glm::dvec3 leave = glm::max(low, high);
    if (std::max({0.0, enter.x, enter.y, enter.z}) <= std::min({1.0, leave.x, leave.y, leave.z}))
      walk_segment(*node.children[c], start, step, visit);
  }
}

bool is_open(const SplitMesh& mesh, HalfEdge side) {
  return mesh.next_along(side) == side && !mesh.is_line(facet_of(side)) &&
         mesh.levels_at(side) != 0;
}

}  // namespace

TJunctions::Ends TJunctions::ends_of(const SplitMesh& mesh, HalfEdge side) {
  return {mesh.place_at(side), mesh.place_at(side, 1), mesh.levels_at(side)};
}

std::vector<std::vector<TJunctions::Junction>> TJunctions::find_junctions(
    const SplitMesh& mesh, const Mesh& traced, std::span<const HalfEdge> sides) {
  const auto vertex_at = [&](HalfEdge side, int step) {
    return mesh.facets[facet_of(side)].vertices[corner_of(side, step)];
  };
  std::vector<RTCBuildPrimitive> boxes;
  for (const HalfEdge side : sides) {
    for (const uint32_t vertex : {vertex_at(side, 0), vertex_at(side, 1)}) {
      const glm::vec3 p = traced.position(vertex);
      boxes.push_back({p.x, p.y, p.z, 0, p.x, p.y, p.z, vertex});
    }
  }
  const kernel::GenericBvh tree(boxes, {4, 8, 1, 48}, thread_count());
  const auto mask_of = [&](uint32_t vertex) {
    return traced.surfaces[traced.vertex_surfaces[vertex]].mask;
  };
  std::vector<std::vector<Junction>> found(sides.size());
  parallel_for_batched(sides.size(), [&](size_t i) {
    const uint32_t source = mesh.facets[facet_of(sides[i])].source;
    if (mesh.is_kept(source)) return;
    const uint32_t first = vertex_at(sides[i], 0);
    const glm::dvec3 start = traced.position(first);
    const glm::dvec3 step = mesh.position_at(sides[i], 1) - start;
    const double margin = mesh.resolution_of(source) / glm::length(step);
    std::vector<Junction>& own = found[i];
    walk_segment(tree.top(), start, step, [&](uint32_t vertex) {
      const glm::dvec3 offset = glm::dvec3(traced.position(vertex)) - start;
      const double share = glm::dot(offset, step) / glm::dot(step, step);
      const glm::vec3 normal = glm::normalize(glm::mix(
          traced.normal(first), traced.normal(vertex_at(sides[i], 1)), static_cast<float>(share)));
      if (share > margin && share < 1 - margin && glm::distance(offset, step * share) < kOnEdge &&
          glm::dot(normal, traced.normal(vertex)) >= kWeldCosine &&
          mask_of(vertex) == mask_of(first))
        own.push_back({share, vertex, traced.vertices[vertex].site});
    });
    std::ranges::sort(own, {}, [](const Junction& j) { return std::pair(j.share, j.vertex); });
    own.erase(std::unique(
                  own.begin(), own.end(),
                  [&](const Junction& a, const Junction& b) { return b.share - a.share < margin; }),
              own.end());
  });
  return found;
}

TJunctions::TJunctions(const SplitMesh& mesh, const RefineInput& input) {
  std::vector<HalfEdge> sides;
  for (HalfEdge side = 0; side < 3 * mesh.facets.size(); ++side) {
    if (is_open(mesh, side)) sides.push_back(side);
  }
  if (sides.empty()) return;
  auto junctions = find_junctions(mesh, input.scene.mesh, sides);
  if (std::ranges::all_of(junctions, &std::vector<Junction>::empty)) return;

  // Edges are in one seam if they would have a piece in common.
  DisjointSets seams(sides.size());
  std::map<Ends, uint32_t> owners;
  std::vector<bool> overlaps(sides.size());
  for (uint32_t i = 0; i < sides.size(); ++i) {
    uint32_t from = mesh.place_at(sides[i]);
    for (size_t j = 0; j <= junctions[i].size(); ++j) {
      const uint32_t to = j < junctions[i].size() ? mesh.place_of(junctions[i][j].vertex)
                                                  : mesh.place_at(sides[i], 1);
      const uint32_t owner =
          owners.try_emplace({std::min(from, to), std::max(from, to), mesh.levels_at(sides[i])}, i)
              .first->second;
      if (owner != i) overlaps[i] = overlaps[owner] = true;
      seams.join(owner, i);
      from = to;
    }
  }
  std::vector<uint32_t> numbers(sides.size());
  for (uint32_t i = 0; i < sides.size(); ++i) {
    if (!overlaps[i]) continue;
    if (seams.root(i) == i) {
      numbers[i] = static_cast<uint32_t>(costs_.size());
      costs_.push_back(0);
    }
    const uint32_t seam = numbers[seams.root(i)];
    costs_[seam] += static_cast<uint32_t>(junctions[i].size());
    edges_[ends_of(mesh, sides[i])] = {seam, std::move(junctions[i])};
  }
}

const TJunctions::OpenEdge* TJunctions::find(const SplitMesh& mesh, HalfEdge side) const {
  if (edges_.empty() || !is_open(mesh, side)) return nullptr;
  const auto found = edges_.find(ends_of(mesh, side));
  return found != edges_.end() ? &found->second : nullptr;
}

uint32_t TJunctions::seam_of(const SplitMesh& mesh, HalfEdge side) const {
  const OpenEdge* edge = find(mesh, side);
  return edge != nullptr ? edge->seam : VB_NONE;
}

std::vector<float> TJunctions::measure_jumps(const SplitMesh& mesh, const FitErrors& errors) const {
  std::vector<float> jumps(costs_.size());
  for (HalfEdge side = 0; !edges_.empty() && side < 3 * mesh.facets.size(); ++side) {
    const OpenEdge* edge = find(mesh, side);
    const Facet& facet = mesh.facets[facet_of(side)];
    if (edge == nullptr || facet.probes.empty()) continue;
    const uint32_t start = facet.sites[corner_of(side)];
    const uint32_t end = facet.sites[corner_of(side, 1)];
    for (const auto& [share, vertex, site] : edge->junctions) {
      const float jump =
          glm::distance(mesh.values[site],
                        glm::mix(mesh.values[start], mesh.values[end], static_cast<float>(share)));
      const float variance = errors.sites[site].variance() +
                             std::max(errors.sites[start].variance(), errors.sites[end].variance());
      if (jump > kLeastJump && jump * jump > kJumpEvidence * variance)
        jumps[edge->seam] += jump * jump * errors.sites[site].squared_hats;
    }
  }
  return jumps;
}

void TJunctions::stitch(std::span<const uint32_t> seams, SplitMesh& mesh) {
  if (seams.empty()) return;
  std::vector<bool> is_chosen(costs_.size());
  for (const uint32_t seam : seams) is_chosen[seam] = true;
  // A split renumbers a facet's other sides, but only upwards: the loop still comes to them.
  std::set<Ends> pieces;
  for (HalfEdge side = 0; side < 3 * mesh.facets.size(); ++side) {
    const OpenEdge* edge = find(mesh, side);
    if (edge == nullptr || !is_chosen[edge->seam]) continue;
    const auto taken = edges_.extract(ends_of(mesh, side));
    HalfEdge rest = side;
    double done = 0;
    for (const auto& [share, vertex, site] : edge->junctions) {
      const HalfEdge piece = rest;
      rest = mesh.split_at_vertex(piece, (share - done) / (1 - done), vertex);
      pieces.insert(ends_of(mesh, piece));
      done = share;
    }
    pieces.insert(ends_of(mesh, rest));
  }
  std::vector<HalfEdge> sides;
  for (HalfEdge side = 0; side < 3 * mesh.facets.size(); ++side) {
    if (is_open(mesh, side) && pieces.contains(ends_of(mesh, side))) sides.push_back(side);
  }
  mesh.link(sides);
}

}  // namespace vbake
