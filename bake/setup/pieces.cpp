#include "bake/setup/pieces.h"

#include <algorithm>
#include <bit>

#include "bake/parallel.h"
#include "bake/scene/disjoint_sets.h"

namespace vbake {
namespace {

// Whether each vertex may lie on a seam: it is flat, or another one has its position. The triangles
// round any other vertex are joined by that vertex already.
std::vector<uint8_t> find_seam_vertices(const Mesh& mesh) {
  std::vector<uint8_t> uses(std::bit_ceil(8 * mesh.vertices.size()));
  const auto uses_at = [&](size_t v) -> uint8_t& {
    return uses[hash_position(mesh.vertices[v]) & (uses.size() - 1)];
  };
  for (size_t v = 0; v < mesh.vertex_surfaces.size(); ++v) {
    const bool is_flat = (mesh.surfaces[mesh.vertex_surfaces[v]].flags & kernel::kFlat) != 0;
    uses_at(v) = is_flat || uses_at(v) > 0 ? 2 : 1;
  }
  std::vector<uint8_t> on_seam(mesh.vertices.size());
  parallel_for_batched(on_seam.size(), [&](size_t v) { on_seam[v] = uses_at(v) != 1 ? 1 : 0; });
  return on_seam;
}

// For the edges that may lie on seams: pairs of an edge's hash, with its direction in the lowest
// bit, and a place in `triangles`.
std::vector<std::pair<uint64_t, uint32_t>> list_edges(const Mesh& mesh,
                                                      std::span<const uint32_t> triangles) {
  const std::vector<uint8_t> on_seam = find_seam_vertices(mesh);
  std::vector<std::pair<uint64_t, uint32_t>> edges;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const uint32_t* vertices = mesh.triangles[triangles[i]].vertex;
    for (uint64_t corner = 0; corner < 3; ++corner) {
      if ((on_seam[vertices[corner]] & on_seam[vertices[(corner + 1) % 3]]) != 0)
        edges.emplace_back(corner, i);
    }
  }
  parallel_for_batched(edges.size(), [&](size_t e) {
    const auto [corner, i] = edges[e];
    const kernel::Triangle& triangle = mesh.triangles[triangles[i]];
    const glm::dvec3 winding =
        glm::cross(glm::dvec3(mesh.edge(triangle, 0)), glm::dvec3(mesh.edge(triangle, 0, 2)));
    const bool is_reversed = glm::dot(winding, glm::dvec3(from_kernel(triangle.normal))) < 0;
    const uint64_t levels = mesh.surfaces[triangle.surface].levels;
    const uint64_t from = hash_position(mesh.vertices[triangle.vertex[corner]]);
    const uint64_t to = hash_position(mesh.vertices[triangle.vertex[(corner + 1) % 3]]);
    edges[e].first = (from + to + levels) << 1 | ((from < to) == is_reversed ? 1 : 0);
  });
  parallel_sort(edges);
  return edges;
}

}  // namespace

std::vector<std::vector<uint32_t>> find_oriented_pieces(const Mesh& mesh,
                                                        std::span<const uint32_t> triangles) {
  DisjointSets joined(triangles.size());
  std::vector<uint32_t> first_users(mesh.vertices.size(), VB_NONE);
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const kernel::Triangle& triangle = mesh.triangles[triangles[i]];
    if ((mesh.surfaces[triangle.surface].flags & kernel::kFlat) != 0) continue;
    for (const uint32_t vertex : triangle.vertex) {
      if (first_users[vertex] == VB_NONE) first_users[vertex] = i;
      joined.join(first_users[vertex], i);
    }
  }
  const auto edges = list_edges(mesh, triangles);
  for (size_t i = 0, end = 0; i < edges.size(); i = end) {
    while (end < edges.size() && edges[end].first >> 1 == edges[i].first >> 1) ++end;
    if (end == i + 2 && edges[i].first != edges[i + 1].first)
      joined.join(edges[i].second, edges[i + 1].second);
  }
  std::vector<std::vector<uint32_t>> pieces;
  std::vector<size_t> piece_of_root(triangles.size(), SIZE_MAX);
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    size_t& piece = piece_of_root[joined.root(i)];
    if (piece == SIZE_MAX) {
      piece = pieces.size();
      pieces.emplace_back();
    }
    pieces[piece].push_back(triangles[i]);
  }
  return pieces;
}

}  // namespace vbake
