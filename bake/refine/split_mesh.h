// The asset's mesh while it is refined. Each of its triangles, a source, is cut into facets that
// cover it exactly, so the shape cannot change. Facets that share an edge by position are always
// split together, so no crack can open.
#pragma once

#include "bake/refine/refine_input.h"
#include "io/refinement.h"

namespace vbake {

// The light at one point of a facet, in units of the mean light.
struct Probe {
  glm::vec3 hats{0};  // its barycentrics in the facet
  float weight = 0;   // the seen area that it stands for
  glm::vec4 light{0};
  float noise = 0;  // the variance of `light`, summed over its components
};

// The side of a facet from one corner to the next, as 3 * facet + corner.
using HalfEdge = uint32_t;

inline uint32_t facet_of(HalfEdge edge) { return edge / 3; }
inline int corner_of(HalfEdge edge, int step = 0) {
  return (static_cast<int>(edge % 3) + step) % 3;
}

// The side that starts `step` corners later in the same facet.
inline HalfEdge turn(HalfEdge edge, int step) {
  return 3 * facet_of(edge) + static_cast<uint32_t>(corner_of(edge, step));
}

struct Facet {
  uint32_t source = 0;
  glm::uvec3 vertices{0};
  glm::uvec3 sites{0};
  glm::dmat3 at{1};     // each corner's barycentrics in the source
  glm::uvec3 along{0};  // for each side, the next in the ring of those that lie on its edge
  std::vector<Probe> probes{};
  double density = 0;  // of the points that were tried, if the whole source had as many

  double share() const { return glm::determinant(at); }  // of the source's area
};

// Vertices at one position.
struct Place {
  // If it lies along another surface, that one's normal, turned to the side that the place is on.
  // A place in a corner has two.
  std::array<glm::vec3, 2> cut_sides{glm::vec3(0), glm::vec3(0)};

  bool is_corner() const { return cut_sides[1] != glm::vec3(0); }
};

class SplitMesh {
 public:
  // The input's mesh must have its sites. Both must outlive this object.
  SplitMesh(const RefineInput& input, uint32_t sites);

  // Calls visit(side) for each side that lies on the edge, starting with `edge`.
  template <class Visit>
  void for_each_along(HalfEdge edge, const Visit& visit) const {
    HalfEdge side = edge;
    do {
      visit(side);
      side = next_along(side);
    } while (side != edge);
  }

  HalfEdge next_along(HalfEdge edge) const { return facets[facet_of(edge)].along[corner_of(edge)]; }

  // Of the side's start, or of the corner `step` after it.
  uint32_t place_at(HalfEdge edge, int step = 0) const {
    return place_of_[facets[facet_of(edge)].vertices[corner_of(edge, step)]];
  }
  glm::dvec3 position_at(HalfEdge edge, int step = 0) const {
    const Facet& facet = facets[facet_of(edge)];
    return corners_of(facet.source) * facet.at[corner_of(edge, step)];
  }

  // Whether two corners are in one place. Such a facet is never split. One with three corners in a
  // row may be what closes the mesh, so it is split like any other.
  bool is_line(uint32_t facet) const;

  uint32_t place_of(uint32_t vertex) const { return place_of_[vertex]; }
  glm::dmat3 corners_of(uint32_t source) const;
  uint32_t part_of(uint32_t source) const { return input_.part_of(input_.triangles[source].x); }
  uint32_t levels_at(HalfEdge side) const {
    return input_.parts[part_of(facets[facet_of(side)].source)].levels;
  }
  bool is_kept(uint32_t source) const {
    return input_.parts[part_of(source)].factor == 0 || input_.use_of(source) == SourceUse::kHeld;
  }

  // Vertices that are nearer together than this could be rounded or welded into one.
  double resolution_of(uint32_t source) const;

  // The height below which the floats of the asset's file could turn a facet over.
  double rounding_of(uint32_t source) const { return input_.parts[part_of(source)].resolution / 4; }

  // A facet's height over its longest side.
  static double height_of(const glm::dmat3& corners);

  // Whether a facet with these barycentrics would face the right way, even after rounding.
  bool is_sound(uint32_t source, const glm::dmat3& at) const;

  // The side of another surface that a line between two corners runs along, if it does. Each corner
  // is the start of a side.
  std::optional<glm::vec3> cut_between(HalfEdge first, HalfEdge second) const;

  // For each new place, the sides that start there.
  std::vector<std::vector<HalfEdge>> list_new_stars() const;

  // How many vertices a split of the edge adds: more than one at a seam. It is 0 if one of the
  // edge's facets must stay as it is.
  uint32_t cost_of_split(HalfEdge edge) const;

  // Puts a new place `share` of the way along the side, which then ends there. A new site takes the
  // value that its point had.
  void split(HalfEdge edge, double share, glm::vec3 cut_side = {});

  // As `split`, for a side with no other along it, at the place and site of a vertex that lies on
  // it. Returns the side that is the rest of it.
  HalfEdge split_at_vertex(HalfEdge edge, double share, uint32_t vertex);

  // Links those of the sides that join the same two places, and are drawn together. None may be
  // linked yet.
  void link(std::span<const HalfEdge> sides);

  // Whether the edge lies inside a source, where it has two facets.
  bool is_inner(HalfEdge edge) const;

  // Replaces an inner edge by the other diagonal of its two facets, which must be convex together.
  void flip(HalfEdge edge);

  // Moves the starts of the sides, which must be all corners of one place, to other barycentrics.
  void move(std::span<const HalfEdge> star, std::span<const glm::dvec3> to);

  size_t count_new_vertices() const { return place_of_.size() - own_vertices_; }

  Refinement finish() const;

  std::vector<Facet> facets;
  std::vector<Place> places;
  std::vector<glm::vec4> values;   // by site: the light that fits the probes best
  std::vector<float> usual_noise;  // by part: the mean of its probes'

 private:
  HalfEdge split_facet(HalfEdge edge, glm::dvec2 weights, uint32_t vertex, uint32_t site);
  void link_by_levels(std::span<HalfEdge> sides);
  void link_ring(std::span<const HalfEdge> sides);
  void replace_in_ring(HalfEdge old_side, HalfEdge new_side);
  void rehome_probes(std::span<const uint32_t> changed, std::span<const glm::dmat3> before);

  const RefineInput& input_;
  size_t own_vertices_;
  std::vector<uint32_t> place_of_;  // by vertex
  uint32_t own_places_;
};

}  // namespace vbake
