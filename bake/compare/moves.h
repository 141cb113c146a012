// Finds the parts whose geometry has moved between two bakes.
#pragma once

#include "bake/compare/summary.h"

namespace vbake {

struct Move {
  std::string part;
  double distance = 0;               // the furthest that any of it is known to have gone
  std::optional<glm::dvec3> offset;  // if all of it went alike; else it was turned or reshaped
  Bounds swept;                      // round what moved, before and after
  glm::dvec3 position{0};            // where it is now, or the vertex that went furthest
};

struct Moves {
  std::optional<glm::dvec3> asset_offset;  // if all parts went alike, which is no move of a part
  std::vector<Move> parts;                 // the furthest first
  bool fail = false;                       // whether those fail the comparison
};

// Finds none if a side has no placements.
Moves find_moves(const Baseline& before, const Baseline& after, std::span<const PartMatch> matches);

}  // namespace vbake
