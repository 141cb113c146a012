// Tests each part's neighbourhoods, at every size, against the noise of their own vertices.
#pragma once

#include "bake/compare/moves.h"

namespace vbake {

struct LocalChange {
  double change = 0;  // the mean of new minus old, for the feature where that is largest
  double allowed = 0;
  glm::dvec3 position{0};
  double radius = 0;  // of a disc with the neighbourhood's area

  double score() const { return change == 0 ? 0 : std::abs(change) / allowed; }
};

// What one part's neighbourhoods show of one output.
struct LocalTest {
  double score = 0;  // the highest of all
  // The largest change of those that fail, which is where to look; or else the nearest to failing.
  LocalChange worst;
  // At each of the part's new vertices, how much of its change is beyond the noise. Empty if no
  // neighbourhood comes near to failing, or the new side is a digest.
  std::vector<float> heat;
  // How far the mean of a remeshed part can depend on its mesh: its spread over the root of its
  // sites.
  double leeway_of_mesh = 0;
};

// Returns, for each match, a test of each of `outputs` that both sides have neighbourhoods of.
std::vector<std::map<std::string, LocalTest>> test_neighbourhoods(
    const Baseline& before, const Baseline& after, std::span<const PartMatch> matches,
    std::vector<std::string> outputs, const Moves& moves);

}  // namespace vbake
