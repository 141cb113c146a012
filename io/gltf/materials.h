#pragma once

#include <glm/mat3x2.hpp>
#include <set>

#include "io/gltf/accessors.h"
#include "io/scene.h"

namespace vbake::gltf {

// Where a texture's coordinates come from.
struct UvSource {
  size_t set = 0;
  glm::mat3x2 transform{1};

  bool operator==(const UvSource&) const = default;
};

// `use` is a textureInfo.
size_t uv_set_of(const Json& use);

// The index of the variant that `choice` names or numbers; nullopt if `choice` is empty.
std::optional<size_t> choose_variant(const Json& json, const std::string& choice);

// The index of the primitive's material, or null for glTF's default material.
Json material_in_variant(const Json& primitive, std::optional<size_t> variant);

// The other variants stay as they look.
void make_default_variant(Json& json, size_t variant);

// The primitive's own material, and those of all its variants.
std::set<size_t> list_materials(const Json& primitive);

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
  void read(const Json& source);
  void read_specular(const Json& glossy);
  void read_transmission(const Json& source, const Json& base);
  void read_texture(const Json& owner, const char* key, size_t slot);

  // Reads the texture at `key` too, and gives the slot the picture that `merge` makes of the two.
  // A texture that is missing is white.
  void merge_texture(const Json& owner, const char* key, size_t slot,
                     const std::function<Picture(const Picture&, const Picture&)>& merge);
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
