// What the reader of each format gives, and convert_scene takes.
#pragma once

#include <glm/mat4x4.hpp>
#include <optional>

#include "io/files.h"

namespace vbake {

// The material of faces that name none. It is white if the file has vertex colours.
inline constexpr const char* kDefaultMaterialName = "DefaultMaterial";

struct ImportedTexture {
  std::string file;
  Bytes embedded{};  // empty if the picture is in `file`
  bool clamps = false;
  uint32_t uv_set = 0;
  // The picture is looked up at scale * uv + offset.
  glm::dvec2 scale{1};
  glm::dvec2 offset{0};
};

struct ImportedMaterial {
  std::string name;
  glm::vec3 color{1};
  float opacity = 1;
  glm::vec3 emission{0};
  std::optional<ImportedTexture> color_texture{};
  std::optional<ImportedTexture> emission_texture{};
  std::optional<ImportedTexture> opacity_texture{};
};

// Each array of vertex data is empty, or as long as `positions`.
struct ImportedMesh {
  std::string name;
  uint32_t material = 0;
  std::vector<glm::dvec3> positions{};
  std::vector<glm::vec3> normals{};                  // zero where the file has none
  std::vector<std::vector<glm::vec2>> uv_sets{};     // with V running up
  std::vector<std::vector<glm::vec4>> color_sets{};  // sRGB
  std::vector<std::vector<glm::vec3>> tangents{};    // not converted, but they keep corners apart

  std::vector<uint32_t> corners{};     // the vertices of one face after another
  std::vector<uint32_t> face_sizes{};  // at least 3 each; empty if all faces are triangles

  // Makes the listed vertices the mesh's, in that order. `corners` are left to the caller.
  void select_vertices(std::span<const uint32_t> vertices);

  // Twice the area of the triangle that begins at `corner`, along its normal.
  glm::dvec3 area_vector(size_t corner) const;
};

// What stands for white, in colours whose file does not say: 1, unless they are whole numbers
// beyond that.
float find_white(std::span<const glm::vec4> colors);

struct ImportedNode {
  std::string name;
  std::vector<uint32_t> meshes{};
  glm::dmat4 matrix{1};
  std::vector<ImportedNode> children{};
};

struct ImportedScene {
  std::vector<ImportedNode> roots;
  std::vector<ImportedMesh> meshes;
  std::vector<ImportedMaterial> materials;
  glm::dmat3 to_gltf_axes{1};  // from the axes that the file declares
};

}  // namespace vbake
