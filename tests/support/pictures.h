#pragma once

#include <functional>
#include <glm/vec3.hpp>

#include "bake/settings/settings.h"
#include "tests/support/gltf_files.h"

namespace vbake::test {

// `bytes` holds RGBA pixels.
Picture make_picture(int width, int height, Bytes bytes);

// Adds an image and a texture over it, and returns the texture's index.
size_t add_texture(Document& document, const Bytes& file, const Json& sampler = Json::object());

// `radiance` is given the direction of each pixel's centre.
HdrImage make_sky(int width, const std::function<glm::dvec3(glm::dvec3)>& radiance);

Settings with_sky(Settings settings, HdrImage sky);

}  // namespace vbake::test
