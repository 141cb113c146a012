// Where a vertex of one smooth surface lies on an edge of the next, the light jumps. A stitch gives
// that edge the vertex too.
#pragma once

#include <map>

#include "bake/refine/probe_fit.h"

namespace vbake {

// A seam is a run of open edges that lie over each other. It is stitched whole or not at all, and
// until then none of its edges may be split.
class TJunctions {
 public:
  TJunctions(const SplitMesh& mesh, const RefineInput& input);

  // The seam that the side is in, or VB_NONE if it is in none that is still open.
  uint32_t seam_of(const SplitMesh& mesh, HalfEdge side) const;

  uint32_t cost_of(uint32_t seam) const { return costs_[seam]; }

  // For each seam, the squared error of those jumps that noise does not explain.
  std::vector<float> measure_jumps(const SplitMesh& mesh, const FitErrors& errors) const;

  void stitch(std::span<const uint32_t> seams, SplitMesh& mesh);

 private:
  using Ends = std::array<uint32_t, 3>;  // two places, and the levels of detail

  struct Junction {
    double share = 0;  // of the way along the edge
    uint32_t vertex = 0;
    uint32_t site = 0;
  };

  struct OpenEdge {
    uint32_t seam = 0;
    std::vector<Junction> junctions;  // in order
  };

  static std::vector<std::vector<Junction>> find_junctions(const SplitMesh& mesh,
                                                           const Mesh& traced,
                                                           std::span<const HalfEdge> sides);
  static Ends ends_of(const SplitMesh& mesh, HalfEdge side);
  const OpenEdge* find(const SplitMesh& mesh, HalfEdge side) const;

  std::map<Ends, OpenEdge> edges_;
  std::vector<uint32_t> costs_;
};

}  // namespace vbake
