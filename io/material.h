#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <string>

namespace vbake {

enum class Wrap { kRepeat, kClamp, kMirror };

struct Texture {
  uint32_t image = 0;
  std::array<Wrap, 2> wrap{};
  bool nearest = false;
};

// The textures that affect lighting, in this order: base colour, emission, transmission, and
// diffuse transmission, whose alpha is the share and whose RGB is the colour.
inline constexpr size_t kTextureSlots = 4;

enum class AlphaMode { kOpaque, kBlend, kMask };

struct Material {
  std::string name;
  glm::vec3 albedo{1};
  float alpha = 1;
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  float transmission = 0;
  float diffuse_transmission = 0;
  glm::vec3 diffuse_transmission_color{1};
  glm::dvec3 absorption{0};  // inside the surface, for each unit of length in the world
  double thickness = 0;      // in the mesh's own units; for a surface that encloses nothing
  glm::vec3 emission{0};
  std::array<std::optional<Texture>, kTextureSlots> textures;
  std::string texture_problem;  // why a texture was left out
};

}  // namespace vbake
