#pragma once

#include <glm/mat3x2.hpp>

#include "io/gltf/accessors.h"
#include "io/scene.h"

namespace vbake::gltf {

// Where a texture's coordinates come from.
struct UvSource {
  size_t set = 0;
  glm::mat3x2 transform{1};
};

// Adds materials to a scene as its parts use them, so that unused images are never decoded.
class MaterialReader {
 public:
  MaterialReader(const Document& document, Accessors& accessors, const std::string& variant,
                 Scene& scene);

  // Adds the primitive's material if it is new, and returns its index in the scene's materials.
  uint32_t add(const Json& primitive);

  bool has_transparent_variant(const Json& primitive) const;

  const UvSource& uv_source(uint32_t material, size_t slot) const {
    return uv_sources_[material].at(slot);
  }

 private:
  Json index_in_variant(const Json& primitive) const;
  void read(const Json& source);
  void read_texture(const Json& owner, const char* key, size_t slot);
  uint32_t add_image(const Json& index);

  const Document& document_;
  Accessors& accessors_;
  Scene& scene_;
  std::optional<size_t> variant_;
  std::map<Json, uint32_t> materials_;
  std::map<Json, uint32_t> images_;
  std::vector<std::array<UvSource, kTextureSlots>> uv_sources_;
};

}  // namespace vbake::gltf
