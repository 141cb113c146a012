#pragma once

#include "bake/fit/pooled_means.h"
#include "bake/fit/surface_fit.h"

namespace vbake {

// Fits runs of sites that no seen triangle leaves. Any number of them may be fitted at once.
class RegionFitter {
 public:
  RegionFitter(const SiteMesh& mesh, const SeenSurface& surface, Pooled pooled,
               const SiteRows& rows, kernel::Isa isa);

  // Replaces the sites' rows, and their pooled means and noise, with those of the fit.
  void fit(Range sites);

  const Pooled& fitted() const { return pooled_; }

  // False for a site that nothing sees, which keeps its mean.
  bool is_fitted(size_t site) const { return is_fitted_[site] != 0; }

 private:
  class Region;

  const SiteMesh& mesh_;
  const SeenSurface& surface_;
  Pooled pooled_;
  SiteRows rows_;
  kernel::Isa isa_;
  std::vector<uint32_t> fit_sums_of_;  // by triangle: an index in the surface's, or VB_NONE
  std::vector<uint8_t> is_fitted_;
};

}  // namespace vbake
