// A vertex's drift is a bound on how far its light has changed since it was baked, as a share of
// that light. It adds up over updates, so no error can.
#pragma once

#include "bake/update/changed_light.h"

namespace vbake {

// The drift that one edit adds to each vertex, from the density of its particles. `twins` are the
// vertices'; one with no twin has no drift.
std::vector<float> estimate_drift(const Mesh& mesh, const std::vector<uint32_t>& twins,
                                  const ChangedLight& light, Fit fit);

}  // namespace vbake
