// Conversions between GLM's vectors and those of the kernels.
#pragma once

#include <algorithm>
#include <glm/glm.hpp>

#include "kernels/transport/portable.h"

namespace vbake {

inline kernel::Vec3 to_kernel(glm::vec3 v) { return {v.x, v.y, v.z}; }
inline glm::vec3 from_kernel(kernel::Vec3 v) { return {v.x, v.y, v.z}; }
inline glm::vec3 from_kernel(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
inline void store(glm::vec3 v, float* xyz) { std::copy_n(&v.x, 3, xyz); }

}  // namespace vbake
