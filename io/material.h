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

// The textures that affect lighting, in this order: base colour, emission, transmission.
inline constexpr size_t kTextureSlots = 3;

enum class AlphaMode { kOpaque, kBlend, kMask };

struct Material {
  std::string name;
  glm::vec3 albedo{1};
  float alpha = 1;
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  float transmission = 0;
  glm::vec3 emission{0};
  std::array<std::optional<Texture>, kTextureSlots> textures;
  std::string texture_problem;  // why a texture was left out
};

}  // namespace vbake
