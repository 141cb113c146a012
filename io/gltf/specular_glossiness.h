// KHR_materials_pbrSpecularGlossiness as the base colour that glTF's own model would have. A metal
// then reflects the same, in whichever model it was authored.
#pragma once

#include <glm/vec3.hpp>

#include "io/image.h"

namespace vbake::gltf {

// What a surface that is no metal reflects specularly. Up to this, the base colour is the diffuse.
inline constexpr float kDielectricSpecular = 0.04F;

glm::vec3 to_base_color(glm::vec3 diffuse, glm::vec3 specular);

// The same for each texel of two sRGB pictures, times their factors. Keeps the diffuse's alpha.
Picture to_base_color(const Picture& diffuse, glm::vec3 diffuse_factor, const Picture& specular,
                      glm::vec3 specular_factor);

}  // namespace vbake::gltf
