// The surface fit's prior: that the light bends little across an edge (Kavan, Bargteil and Sloan
// 2011), and, far more weakly, that it changes little along one. A straight gradient costs next to
// nothing. Each term's weight is the noise over the size that the term seems to have, so it is
// strong where the light is smooth, and gives way at a shadow's edge.
#pragma once

#include "bake/fit/signals.h"
#include "bake/fit/spring_system.h"
#include "bake/fit/stencils.h"

namespace vbake {

// Whose signals limit the smoothing. The sky's light and the groups' are fitted each on its own, so
// that the edge of a sun's shadow leaves no noise in `ao`. A column that holds both heeds both.
enum class Family { kSky, kGroups, kBoth };

// What the prior's weights are chosen from, for each site.
struct Evidence {
  std::vector<double> masses;
  SiteField variances;   // of the signals' means
  SiteField importance;  // what a squared error in each signal counts for
};

class SmoothnessPrior {
 public:
  explicit SmoothnessPrior(const SiteMesh& mesh);

  const std::vector<SpringEnds>& springs() const { return springs_; }

  // The spring from each corner of a triangle to the next, or VB_NONE if they are one site.
  glm::uvec3 springs_of(size_t triangle) const { return sides_[triangle]; }

  // Adds a prior that smooths everywhere alike, for a first look at the light.
  void add_even(const Evidence& evidence, std::span<double> stiffness) const;

  // Adds the prior that suits `signals`, an earlier fit.
  void add_adapted(Family family, const Evidence& evidence, const SiteField& signals,
                   std::span<double> stiffness) const;

 private:
  Stencil<4> make_bend(uint32_t first, int first_side, uint32_t second, int second_side) const;

  const SiteMesh& mesh_;
  std::vector<SpringEnds> springs_;
  std::vector<glm::uvec3> sides_;
  StencilList<2> steps_;
  StencilList<4> bends_;
};

}  // namespace vbake
