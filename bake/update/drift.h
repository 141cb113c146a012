// A vertex's drift is a bound on how far its light has changed since it was baked, as a share of
// that light. It adds up over updates, so no error can.
#pragma once

#include "bake/update/changed_light.h"

namespace vbake {

// The drift that one edit adds to each vertex, from the density of its particles.`twins` and
// `places` are by vertex.
std::vector<float> estimate_drift(const Mesh& mesh, std::span<const uint32_t> twins,
                                  std::span<const uint32_t> places, const ChangedLight& light,
                                  Fit fit);

// Raises each vertex's value to `factor` times the highest at a corner of a triangle at its place,
// so many times over.
void spread_over_rings(const Mesh& mesh, std::span<const uint32_t> places, int rings, float factor,
                       std::vector<float>& values);

}  // namespace vbake
