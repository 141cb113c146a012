#include "bake/refine/split_mesh.h"

#include <map>
#include <numeric>
#include <utility>

#include "bake/parallel.h"
#include "bake/setup/sites.h"

namespace vbake {
namespace {

constexpr double kFinestLength = 2e-5;    // in kernel space: twenty times what is welded
constexpr double kFinestShare = 0x1p-20;  // of a source's size; probes have float barycentrics
constexpr double kNoWidth = 1e-10;
constexpr double kMinCutCosine = 0.8;      // between the sides of two places on one cut
constexpr double kMaxSlopeAlongCut = 0.3;  // a chord of a curved surface leaves its plane

using Ends = std::pair<uint32_t, uint32_t>;

// The ends of a side, in the direction that `forwards` says.
Ends ends_of(glm::uvec3 corners, HalfEdge side, bool forwards) {
  return {corners[corner_of(side, forwards ? 0 : 1)], corners[corner_of(side, forwards ? 1 : 0)]};
}

float least_of(glm::vec3 v) { return std::min({v.x, v.y, v.z}); }

}  // namespace

SplitMesh::SplitMesh(const RefineInput& input, uint32_t sites)
    : facets(input.triangles.size()),
      values(sites),
      usual_noise(input.parts.size()),
      input_(input),
      own_vertices_(input.scene.mesh.vertex_surfaces.size()),
      place_of_(find_places(input.scene.mesh)),
      own_places_(std::ranges::max(place_of_) + 1) {
  places.resize(own_places_);
  std::vector<HalfEdge> sides;
  sides.reserve(3 * facets.size());
  for (uint32_t t = 0; t < facets.size(); ++t) {
    Facet& facet = facets[t];
    facet.source = t;
    facet.vertices = input.triangles[t];
    facet.along = 3 * t + glm::uvec3(0, 1, 2);
    for (int c = 0; c < 3; ++c) facet.sites[c] = input.scene.mesh.vertices[facet.vertices[c]].site;
    // A needle that fills a hairline gap holds its edge, which would otherwise part from it.
    const glm::dmat3 p = corners_of(t);
    const bool has_width = std::min({glm::distance(p[0], p[1]), glm::distance(p[1], p[2]),
                                     glm::distance(p[2], p[0])}) > kNoWidth;
    if (!is_line(t) || has_width) sides.insert(sides.end(), {3 * t, 3 * t + 1, 3 * t + 2});
  }
  link(sides);
}

bool SplitMesh::is_line(uint32_t facet) const {
  const HalfEdge side = 3 * facet;
  return place_at(side) == place_at(side, 1) || place_at(side) == place_at(side, 2) ||
         place_at(side, 1) == place_at(side, 2);
}

glm::dmat3 SplitMesh::corners_of(uint32_t source) const {
  const Mesh& mesh = input_.scene.mesh;
  const glm::uvec3 t = input_.triangles[source];
  return {mesh.position(t.x), mesh.position(t.y), mesh.position(t.z)};
}

double SplitMesh::resolution_of(uint32_t source) const {
  const glm::dmat3 corners = corners_of(source);
  const double size = glm::distance(corners[0], corners[1]) + glm::distance(corners[0], corners[2]);
  return std::max(
      {kFinestLength, kFinestShare * size, double{input_.parts[part_of(source)].resolution}});
}

double SplitMesh::height_of(const glm::dmat3& corners) {
  const glm::dvec3 first = corners[1] - corners[0];
  const glm::dvec3 second = corners[2] - corners[0];
  return glm::length(glm::cross(first, second)) /
         std::max({glm::length(first), glm::length(second), glm::distance(first, second), 1e-30});
}

bool SplitMesh::is_sound(uint32_t source, const glm::dmat3& at) const {
  return glm::determinant(at) > 0 && height_of(corners_of(source) * at) > resolution_of(source) / 2;
}

std::optional<glm::vec3> SplitMesh::cut_between(HalfEdge first, HalfEdge second) const {
  for (const glm::vec3 side : places[place_at(first)].cut_sides) {
    for (const glm::vec3 other : places[place_at(second)].cut_sides) {
      if (glm::dot(side, other) < kMinCutCosine) continue;
      const glm::vec3 line = position_at(second) - position_at(first);
      if (std::abs(glm::dot(side, line)) < kMaxSlopeAlongCut * glm::length(line))
        return glm::normalize(side + other);
    }
  }
  return {};
}

std::vector<std::vector<HalfEdge>> SplitMesh::list_new_stars() const {
  std::vector<std::vector<HalfEdge>> stars(places.size() - own_places_);
  for (HalfEdge side = 0; side < 3 * facets.size(); ++side) {
    if (place_at(side) >= own_places_) stars[place_at(side) - own_places_].push_back(side);
  }
  return stars;
}

uint32_t SplitMesh::cost_of_split(HalfEdge edge) const {
  std::vector<Ends> distinct;
  bool is_held = false;
  for_each_along(edge, [&](HalfEdge side) {
    const Facet& facet = facets[facet_of(side)];
    is_held = is_held || is_kept(facet.source) || is_line(facet_of(side));
    const Ends ends = ends_of(facet.vertices, side, place_at(side) == place_at(edge));
    if (std::ranges::count(distinct, ends) == 0) distinct.push_back(ends);
  });
  return is_held ? 0 : static_cast<uint32_t>(distinct.size());
}

void SplitMesh::split(HalfEdge edge, double share, glm::vec3 cut_side) {
  if (cut_side == glm::vec3(0)) cut_side = cut_between(edge, turn(edge, 1)).value_or(cut_side);
  const auto place = static_cast<uint32_t>(places.size());
  places.emplace_back().cut_sides[0] = cut_side;
  std::vector<HalfEdge> ring;
  for_each_along(edge, [&](HalfEdge side) { ring.push_back(side); });
  const uint32_t start = place_at(edge);
  std::map<Ends, uint32_t> vertices;
  std::map<Ends, uint32_t> sites;
  std::vector<HalfEdge> first_halves;
  std::vector<HalfEdge> second_halves;
  for (const HalfEdge side : ring) {
    const bool forwards = place_at(side) == start;
    const Facet& facet = facets[facet_of(side)];
    const auto [vertex, is_new_vertex] = vertices.try_emplace(
        ends_of(facet.vertices, side, forwards), static_cast<uint32_t>(place_of_.size()));
    if (is_new_vertex) place_of_.push_back(place);
    const Ends ends = ends_of(facet.sites, side, forwards);
    const auto [site, is_new_site] = sites.try_emplace(ends, static_cast<uint32_t>(values.size()));
    if (is_new_site)
      values.push_back(
          glm::mix(values[ends.first], values[ends.second], static_cast<float>(share)));
    const glm::dvec2 weights =
        forwards ? glm::dvec2(1 - share, share) : glm::dvec2(share, 1 - share);
    const HalfEdge rest = split_facet(side, weights, vertex->second, site->second);
    first_halves.push_back(forwards ? side : rest);
    second_halves.push_back(forwards ? rest : side);
  }
  link_ring(first_halves);
  link_ring(second_halves);
}

HalfEdge SplitMesh::split_at_vertex(HalfEdge edge, double share, uint32_t vertex) {
  place_of_.push_back(place_of_[vertex]);
  const HalfEdge rest =
      split_facet(edge, {1 - share, share}, static_cast<uint32_t>(place_of_.size() - 1),
                  input_.scene.mesh.vertices[vertex].site);
  link_ring({&rest, 1});
  return rest;
}

// The facet keeps the side's start, and a new one gets its end. Leaves the two halves of the side
// for the caller to link.
HalfEdge SplitMesh::split_facet(HalfEdge edge, glm::dvec2 weights, uint32_t vertex, uint32_t site) {
  const int a = corner_of(edge);
  const int b = corner_of(edge, 1);
  const uint32_t first = facet_of(edge);
  const auto second = static_cast<uint32_t>(facets.size());
  const std::vector<Probe> probes = std::exchange(facets[first].probes, {});
  facets.push_back(facets[first]);
  const glm::dvec3 at = facets[first].at[a] * weights.x + facets[first].at[b] * weights.y;
  for (const auto& [index, corner] : {std::pair(first, b), std::pair(second, a)}) {
    facets[index].vertices[corner] = vertex;
    facets[index].sites[corner] = site;
    facets[index].at[corner] = at;
  }
  const HalfEdge rest = 3 * second + edge % 3;
  replace_in_ring(turn(edge, 1), turn(rest, 1));
  link_ring(std::array{turn(edge, 1), turn(rest, 2)});

  const glm::vec2 mix = weights;
  for (Probe probe : probes) {
    const float start = probe.hats[a] / mix.x;
    const float end = probe.hats[b] / mix.y;
    const bool is_in_first = end < start;
    probe.hats[a] = is_in_first ? (start - end) * mix.x : start;
    probe.hats[b] = is_in_first ? end : (end - start) * mix.y;
    facets[is_in_first ? first : second].probes.push_back(probe);
  }
  return rest;
}

void SplitMesh::link(std::span<const HalfEdge> sides) {
  std::vector<std::pair<uint64_t, HalfEdge>> keyed(sides.size());
  parallel_for_batched(sides.size(), [&](size_t i) {
    const auto [low, high] = std::minmax({place_at(sides[i]), place_at(sides[i], 1)});
    keyed[i] = {uint64_t{low} << 32 | high, sides[i]};
  });
  parallel_sort(keyed);
  std::vector<HalfEdge> ring;
  for (size_t i = 0; i < keyed.size(); ++i) {
    ring.push_back(keyed[i].second);
    if (i + 1 < keyed.size() && keyed[i + 1].first == keyed[i].first) continue;
    link_by_levels(ring);
    ring.clear();
  }
}

// Levels of detail may lie in one place. They need to agree only through a part that both have.
void SplitMesh::link_by_levels(std::span<HalfEdge> sides) {
  while (!sides.empty()) {
    uint32_t levels = levels_at(sides[0]);
    size_t count = 1;
    for (size_t i = count; i < sides.size(); ++i) {
      const uint32_t own = levels_at(sides[i]);
      if ((own & levels) == 0) continue;
      std::swap(sides[count++], sides[i]);
      if ((own & ~levels) != 0) i = count - 1;
      levels |= own;
    }
    link_ring(sides.first(count));
    sides = sides.subspan(count);
  }
}

void SplitMesh::link_ring(std::span<const HalfEdge> sides) {
  for (size_t i = 0; i < sides.size(); ++i)
    facets[facet_of(sides[i])].along[corner_of(sides[i])] = sides[(i + 1) % sides.size()];
}

void SplitMesh::replace_in_ring(HalfEdge old_side, HalfEdge new_side) {
  HalfEdge before = old_side;
  while (next_along(before) != old_side) before = next_along(before);
  facets[facet_of(before)].along[corner_of(before)] = new_side;
  facets[facet_of(new_side)].along[corner_of(new_side)] = next_along(old_side);
}

bool SplitMesh::is_inner(HalfEdge edge) const {
  const glm::dmat3& at = facets[facet_of(edge)].at;
  const glm::dvec3 sum = at[corner_of(edge)] + at[corner_of(edge, 1)];
  return sum.x > 0 && sum.y > 0 && sum.z > 0;
}

void SplitMesh::flip(HalfEdge edge) {
  const std::array sides{edge, next_along(edge)};
  const std::array changed{facet_of(sides[0]), facet_of(sides[1])};
  const std::array before{facets[changed[0]].at, facets[changed[1]].at};
  const double density = glm::mix(
      facets[changed[0]].density, facets[changed[1]].density,
      facets[changed[1]].share() / (facets[changed[0]].share() + facets[changed[1]].share()));
  std::array<HalfEdge, 2> diagonal{};
  for (size_t i = 0; i < 2; ++i) {
    Facet& own = facets[changed[i]];
    const Facet& other = facets[changed[1 - i]];
    const int end = corner_of(sides[i], 1);
    const int far = corner_of(sides[1 - i], 2);
    own.vertices[end] = other.vertices[far];
    own.sites[end] = other.sites[far];
    own.at[end] = other.at[far];
    own.density = density;
    diagonal[i] = turn(sides[i], 1);
  }
  replace_in_ring(diagonal[1], sides[0]);
  replace_in_ring(diagonal[0], sides[1]);
  link_ring(diagonal);
  rehome_probes(changed, before);
}

void SplitMesh::move(std::span<const HalfEdge> star, std::span<const glm::dvec3> to) {
  std::vector<uint32_t> changed;
  std::vector<glm::dmat3> before;
  for (size_t i = 0; i < star.size(); ++i) {
    Facet& facet = facets[changed.emplace_back(facet_of(star[i]))];
    before.push_back(facet.at);
    facet.at[corner_of(star[i])] = to[i];
  }
  rehome_probes(changed, before);
}

// The changed facets cover what they did `before`. Each probe goes to the one that now holds it.
void SplitMesh::rehome_probes(std::span<const uint32_t> changed,
                              std::span<const glm::dmat3> before) {
  std::vector<std::vector<Probe>> probes;
  std::vector<glm::dmat3> inverses;
  for (const uint32_t facet : changed) {
    probes.push_back(std::exchange(facets[facet].probes, {}));
    facets[facet].probes.reserve(probes.back().size());
    inverses.push_back(glm::inverse(facets[facet].at));
  }
  std::vector<std::pair<uint32_t, glm::mat3>> homes;
  for (size_t from = 0; from < changed.size(); ++from) {
    homes.clear();
    for (size_t step = 0; step < changed.size(); ++step) {
      const size_t to = (from + step) % changed.size();
      if (facets[changed[to]].source == facets[changed[from]].source)
        homes.emplace_back(changed[to], inverses[to] * before[from]);
    }
    for (Probe probe : probes[from]) {
      // One that rounding has put outside them all is dropped.
      for (const auto& [facet, to_hats] : homes) {
        if (!(least_of(to_hats * probe.hats) >= 0)) continue;
        probe.hats = to_hats * probe.hats;
        facets[facet].probes.push_back(probe);
        break;
      }
    }
  }
}

Refinement SplitMesh::finish() const {
  if (count_new_vertices() == 0) return {};
  std::vector<uint32_t> order(facets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t facet) { return facets[facet].source; });

  std::vector<uint32_t> part_ends(input_.parts.size());
  for (uint32_t v = 0; v < own_vertices_; ++v) part_ends[input_.part_of(v)] = v + 1;
  Refinement refinement;
  std::vector<uint32_t> new_indices(count_new_vertices(), VB_NONE);
  uint32_t part = VB_NONE;
  uint32_t shift = 0;  // the new vertices of the parts before
  for (const uint32_t index : order) {
    const Facet& facet = facets[index];
    const glm::uvec3 corners = input_.triangles[facet.source];
    const auto added = [&] { return static_cast<uint32_t>(refinement.vertices.size()); };
    if (input_.part_of(corners.x) != part) shift = added();
    part = input_.part_of(corners.x);
    glm::uvec3& triangle = refinement.triangles.emplace_back(facet.vertices + shift);
    for (int c = 0; c < 3; ++c) {
      if (facet.vertices[c] < own_vertices_) continue;
      uint32_t& new_index = new_indices[facet.vertices[c] - own_vertices_];
      if (new_index == VB_NONE) {
        new_index = part_ends[part] + added();
        refinement.vertices.push_back({new_index, facet.source, corners + shift, facet.at[c]});
      }
      triangle[c] = new_index;
    }
  }
  return refinement;
}

}  // namespace vbake
