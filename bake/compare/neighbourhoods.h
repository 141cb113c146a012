// The neighbourhoods of a part: its surface within each cell of an octree, whole and by the way it
// faces. Digests store their codes, so docs/formats.md fixes the grid.
#pragma once

#include "bake/compare/placement.h"

namespace vbake {

// In octal: a 1, then the octant at each depth, then 0 for all facings or 1 to 6 for one.
using NeighbourhoodCode = uint64_t;

bool is_neighbourhood_code(uint64_t code);

// The cube round a part, which is the root of its octree.
struct PartGrid {
  explicit PartGrid(const Bounds& bounds);

  glm::dvec3 centre_of(NeighbourhoodCode code) const;

  glm::dvec3 low;
  double size;
};

struct Neighbourhood {
  NeighbourhoodCode code = 0;
  double area = 0;  // 0 if the part has no vertex there
  float sites = 0;  // so many of equal area would average out as much noise; may be below 1
  glm::dvec3 centre{0};
};

// An output's features (see Output::features) over a neighbourhood, weighted by area.
struct LocalLight {
  glm::vec3 means{0};
  float noise = 0;   // the deviation of those means over seeds
  float spread = 0;  // the deviation over the neighbourhood of the feature that varies most
};

// One part's neighbourhoods in one bake, in the order of their codes.
struct PartLight {
  std::vector<Neighbourhood> neighbourhoods;
  std::map<std::string, std::vector<LocalLight>> outputs;
};

// By output: the mean noise of an asset's vertices.
using UsualNoise = std::map<std::string, double>;

UsualNoise measure_usual_noise(const Result& result, std::span<const std::string> outputs);

// See surface_shares.h. A refined part gets other vertices after any edit, so it suits the second.
enum class Sampling { kAtVertices, kOverTriangles };

inline Sampling usual_sampling(const Placement& part) {
  return part.is_refined ? Sampling::kOverTriangles : Sampling::kAtVertices;
}

// A part's surface as points, sorted so that each cell holds a run of them.
class GriddedPart {
 public:
  GriddedPart(const Result& result, size_t part, const PartGrid& grid, Sampling sampling);

  // Those of every size, down to single sites. Of nested ones with the same sites, the largest.
  std::vector<NeighbourhoodCode> list_codes() const;

  // `codes` ascend. The part of `result` must have this one's vertices, wherever they are, and each
  // output must have the noise of its vertices.
  PartLight measure(std::span<const NeighbourhoodCode> codes, const Result& result, size_t part,
                    const UsualNoise& outputs) const;

  // For each of the part's vertices, the largest of `values` among the neighbourhoods that hold it.
  std::vector<float> spread_largest(std::span<const NeighbourhoodCode> codes,
                                    std::span<const float> values) const;

 private:
  struct Member {
    uint32_t vertex;
    uint32_t point;
    double area;
  };

  // The members that share a place and a facing.
  struct Point {
    uint64_t key;  // its octants at all depths, and its facing
    double area;
    double site_area;  // of all the surface that shares its noise
    glm::dvec3 position;
  };

  using FacingCounts = std::array<size_t, 7>;

  Range find_points(uint64_t cell) const;
  void add_codes(uint64_t cell, Range points, const FacingCounts& of_parent,
                 std::vector<NeighbourhoodCode>& codes) const;

  template <class Sums, class Finish>
  void sum_each(std::span<const NeighbourhoodCode> codes, std::span<const Range> runs,
                const std::vector<Sums>& by_point, const Finish& finish) const;

  size_t vertex_count_;
  double site_count_ = 0;
  std::vector<Member> members_;
  std::vector<Point> points_;
};

}  // namespace vbake
