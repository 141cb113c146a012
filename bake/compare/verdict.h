// A comparison in words, for the terminal, a build server and the report page.
#pragma once

#include "bake/compare/compare.h"

namespace vbake {

// Rounded to about a hundredth of `size`, so that map coordinates keep their digits.
std::string format_point(glm::dvec3 point, double size);

// One line that says what changed, with a clause for each cause of failure. It names no part.
std::string describe_verdict(const Comparison& comparison);

// What the reader should know of a comparison, whether or not it fails.
std::vector<std::string> list_remarks(const Comparison& comparison);

// Empty unless the bakes come from releases whose methods differ.
std::string describe_method_change(const Comparison& comparison);

std::string describe_failure(const Difference& difference);
std::string describe_move(const Move& move);

struct Sphere {
  glm::dvec3 centre{0};
  double radius = 0;
};

struct ChangedPart {
  std::string path;
  std::vector<std::string> reasons;  // how its geometry changed, and then its worst output
  std::string output;                // that output, or empty
  std::optional<Sphere> place;       // where its light changed most, or else where it moved
};

// Parts that were added, removed or moved come first, and then the others, the worst first.
std::vector<ChangedPart> list_changed_parts(const Comparison& comparison);

}  // namespace vbake
