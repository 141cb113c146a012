#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/vec3.hpp>

namespace vbake {

// A sort key that keeps nearby points together, for coordinates from -0.5 to 0.5.
inline uint64_t morton_code(glm::vec3 position) {
  const glm::uvec3 cell = glm::clamp(position + 0.5F, 0.0F, 1.0F) * 65535.0F;
  const auto spread = [](uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000FF0000FF;
    bits = (bits | bits << 8) & 0x00F00F00F00F;
    bits = (bits | bits << 4) & 0x0C30C30C30C3;
    return (bits | bits << 2) & 0x249249249249;
  };
  return spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z);
}

// From 1 to 6, for a normal that is nearest to +X, -X, +Y, -Y, +Z or -Z.
inline uint64_t facing_of(glm::vec3 normal) {
  const glm::vec3 size = glm::abs(normal);
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  return 2 * static_cast<uint64_t>(axis) + (normal[axis] < 0 ? 2 : 1);
}

}  // namespace vbake
