// An update keeps the new vertices of an earlier refinement, except where the light has changed
// much. There it takes them out, and has others chosen.
#pragma once

#include "bake/refine/refine_input.h"
#include "bake/update/plan.h"
#include "io/refinement.h"

namespace vbake {

// A refinement by source triangle, so that it can be taken apart and put together.
struct Subdivision {
  struct Point {
    uint32_t source = 0;
    glm::dvec3 weights{0};
  };
  // A corner below `own_vertices` is a vertex of the source, and any other counts on into `points`.
  std::map<uint32_t, std::vector<glm::uvec3>> facets;  // for each source that is split
  std::vector<Point> points;
  uint32_t own_vertices = 0;
};

class KeptRefinement {
 public:
  // `asset` is not refined. Parts that have kept their triangles keep their new vertices, even if
  // they have moved. `asset` must outlive this object. Throws CannotUpdate.
  KeptRefinement(const EarlierBake& earlier, const Scene& asset, const Settings& settings);

  Refinement refinement() const;
  size_t count_new_vertices() const;

  // Takes the new vertices out of the sources where `settled`, which has refinement(), has changed
  // much. Returns what a refinement may do to each source, or nothing if none needs one. Throws
  // CannotUpdate if too little of the budget would be left for it.
  std::vector<SourceUse> release(const SettledScene& settled, uint32_t budget);

  // Adds a refinement that has left the held sources alone.
  void add(const Refinement& more);

 private:
  const Scene& asset_;
  Subdivision kept_;
  std::vector<uint32_t> runs_;     // by source: equal for those that share a split edge
  std::vector<bool> is_orphaned_;  // by source: whether it or its run has lost its new vertices
  double vertices_per_area_ = 0;   // in the split sources of the earlier refinement
};

}  // namespace vbake
