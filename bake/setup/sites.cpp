#include "bake/setup/sites.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numeric>
#include <tuple>

#include "bake/parallel.h"
#include "bake/scene/disjoint_sets.h"
#include "bake/scene/morton.h"
#include "kernels/prefetch.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

constexpr double kCellSize = 32 * double{kWeldDistance};

// A hash grid of the sites found so far, each placed at its first vertex.
class SiteGrid {
 public:
  SiteGrid(const Mesh& mesh, size_t most_sites, bool is_by_position = false)
      : mesh_(mesh), is_by_position_(is_by_position), slots_(std::bit_ceil(2 * most_sites + 1)) {}

  // Vertices come in order. The grid is larger than the cache, so a later one's slot is fetched.
  uint32_t find_or_add(uint32_t vertex) {
    constexpr uint32_t kAhead = 16;
    if (vertex + kAhead < mesh_.vertices.size())
      kernel::prefetch(&slot(hash_of(cell_of(mesh_.position(vertex + kAhead)))));
    const glm::vec3 position = mesh_.position(vertex);
    const Cell low = cell_of(position - kWeldDistance);
    const Cell high = cell_of(position + kWeldDistance);
    for (int64_t x = low.x; x <= high.x; ++x) {
      for (int64_t y = low.y; y <= high.y; ++y) {
        for (int64_t z = low.z; z <= high.z; ++z) {
          for (uint32_t site = slot_of({x, y, z}).newest; site != VB_NONE; site = next_[site]) {
            if (agree(vertex, firsts_[site])) return site;
          }
        }
      }
    }
    const Cell own = low == high ? low : cell_of(position);
    Slot& found = slot_of(own);
    firsts_.push_back(vertex);
    next_.push_back(found.newest);
    found = {hash_of(own), static_cast<uint32_t>(firsts_.size() - 1)};
    return found.newest;
  }

  const std::vector<uint32_t>& first_vertices() const { return firsts_; }

 private:
  using Cell = glm::vec<3, int64_t>;

  // The sites of all cells with one hash are chained, from the newest on.
  struct Slot {
    uint32_t hash = 0;
    uint32_t newest = VB_NONE;
  };

  // Without SSE4.1, std::floor takes several times as long.
  static Cell cell_of(glm::vec3 position) {
    const glm::dvec3 place = glm::dvec3(position) / kCellSize + 0.5;
    const Cell truncated(place);
    return truncated - Cell(glm::lessThan(place, glm::dvec3(truncated)));
  }

  static uint32_t hash_of(Cell cell) {
    const glm::uvec3 low(cell);
    return kernel::mix_bits(low.x * 0x8DA6B343U + low.y * 0xD8163841U + low.z * 0xCB1AB31FU);
  }

  Slot& slot(uint32_t index) { return slots_[index & (slots_.size() - 1)]; }

  // The slot with the cell's hash, or else the empty one that it would take.
  Slot& slot_of(Cell cell) {
    const uint32_t hash = hash_of(cell);
    uint32_t index = hash;
    while (slot(index).newest != VB_NONE && slot(index).hash != hash) ++index;
    return slot(index);
  }

  // Vertices that differ in this get other light, even at one place.
  std::pair<uint32_t, uint32_t> kind_of(uint32_t vertex) const {
    const kernel::Surface& surface = mesh_.surfaces[mesh_.vertex_surfaces[vertex]];
    return {surface.mask, surface.flags & kernel::kBothSides};
  }

  bool agree(uint32_t a, uint32_t b) const {
    return glm::distance(mesh_.position(a), mesh_.position(b)) <= kWeldDistance &&
           (is_by_position_ || (glm::dot(mesh_.normal(a), mesh_.normal(b)) >= kWeldCosine &&
                                kind_of(a) == kind_of(b)));
  }

  const Mesh& mesh_;
  bool is_by_position_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> next_;
  std::vector<uint32_t> firsts_;
};

// Orders sites island by island, and by Morton code within each, since a triangle that spans two
// blocks is sampled by both.
void order_sites(Mesh& mesh, const std::vector<uint32_t>& first_vertices) {
  const std::vector<uint32_t> islands = find_islands(mesh, first_vertices.size());
  std::vector<std::tuple<uint64_t, uint32_t, uint64_t, uint32_t>> keys(first_vertices.size());
  parallel_for_batched(keys.size(), [&](size_t site) {
    keys[site] = {morton_code(mesh.position(first_vertices[islands[site]])), islands[site],
                  morton_code(mesh.position(first_vertices[site])), static_cast<uint32_t>(site)};
  });
  parallel_sort(keys);
  std::vector<uint32_t> ranks(keys.size());
  for (uint32_t rank = 0; rank < keys.size(); ++rank) ranks[std::get<3>(keys[rank])] = rank;
  for (size_t v = 0; v < mesh.vertex_surfaces.size(); ++v)
    mesh.vertices[v].site = ranks[mesh.vertices[v].site];
}

void add_missing_triangles(Mesh& mesh, const std::vector<uint32_t>& first_vertices) {
  std::vector<bool> used(first_vertices.size());
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!mesh.has_sites(triangle)) continue;
    for (const uint32_t vertex : triangle.vertex) used[mesh.vertices[vertex].site] = true;
  }
  for (const uint32_t v : first_vertices) {
    const glm::vec3 n = mesh.normal(v);
    if (!used[mesh.vertices[v].site])
      mesh.triangles.push_back({{v, v, v}, mesh.vertex_surfaces[v], {n.x, n.y, n.z}, VB_NONE});
  }
}

}  // namespace

std::vector<uint32_t> find_islands(const Mesh& mesh, size_t sites) {
  DisjointSets connected(sites);
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!mesh.has_sites(triangle)) continue;
    for (const uint32_t vertex : triangle.vertex)
      connected.join(mesh.vertices[triangle.vertex[0]].site, mesh.vertices[vertex].site);
  }
  std::vector<uint32_t> islands(sites);
  for (uint32_t site = 0; site < sites; ++site) islands[site] = connected.root(site);
  return islands;
}

double share_of_largest_island(const Mesh& mesh) {
  const auto vertices = static_cast<uint32_t>(mesh.vertex_surfaces.size());
  SiteGrid grid(mesh, vertices);
  DisjointSets connected(vertices);
  for (uint32_t v = 0; v < vertices; ++v) {
    const uint32_t site = grid.find_or_add(v);
    connected.join(grid.first_vertices()[site], v);
  }
  for (const kernel::Triangle& triangle : mesh.triangles) {
    if (!mesh.has_sites(triangle)) continue;
    for (const uint32_t vertex : triangle.vertex) connected.join(triangle.vertex[0], vertex);
  }
  std::vector<uint32_t> sizes(vertices);
  for (uint32_t v = 0; v < vertices; ++v) ++sizes[connected.root(v)];
  return static_cast<double>(std::ranges::max(sizes)) / vertices;
}

std::vector<uint32_t> find_places(const Mesh& mesh) {
  std::vector<uint32_t> places(mesh.vertex_surfaces.size());
  SiteGrid grid(mesh, places.size(), true);
  for (uint32_t v = 0; v < places.size(); ++v) places[v] = grid.find_or_add(v);
  return places;
}

uint32_t count_sites(const Mesh& mesh, uint32_t most) {
  SiteGrid grid(mesh, std::min<size_t>(most, mesh.vertices.size()));
  for (uint32_t v = 0; v < mesh.vertex_surfaces.size() && grid.first_vertices().size() < most; ++v)
    grid.find_or_add(v);
  return static_cast<uint32_t>(grid.first_vertices().size());
}

uint32_t assign_sites(Mesh& mesh) {
  SiteGrid grid(mesh, mesh.vertices.size());
  for (uint32_t v = 0; v < mesh.vertex_surfaces.size(); ++v)
    mesh.vertices[v].site = grid.find_or_add(v);
  order_sites(mesh, grid.first_vertices());
  add_missing_triangles(mesh, grid.first_vertices());
  return static_cast<uint32_t>(grid.first_vertices().size());
}

}  // namespace vbake
