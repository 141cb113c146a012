#pragma once

#include <cstdint>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "io/camera.h"
#include "io/image.h"
#include "io/material.h"

namespace vbake {

struct Range {
  uint32_t first = 0;
  uint32_t count = 0;

  uint32_t end() const { return first + count; }
};

inline constexpr uint32_t kLevels = 16;  // levels of detail
inline constexpr uint32_t kAllLevels = (1U << kLevels) - 1;

// A punctual light.
struct Lamp {
  std::string path;
  bool distant = false;
  glm::dvec3 position{0};
  glm::dvec3 direction{0, 0, -1};  // the way the light travels
  glm::dvec3 intensity{0};         // candela, or lux for a distant lamp
  std::optional<double> range;
  std::optional<std::array<double, 2>> cone;  // inner and outer angle
};

// One primitive of one node instance.
struct Part {
  std::string path;  // unique in its scene
  std::string mesh;
  uint32_t material = 0;
  Range vertices;
  Range triangles;
  glm::dmat4 world{1};
  bool flat = false;  // the source has no normals, so each triangle is shaded with its own

  uint32_t levels = kAllLevels;  // a bit for each level of detail that includes the part
  // Whether some animation, morph or variant moves the part or makes it transparent.
  bool may_change = false;
  bool has_colors = false;
  uint32_t uv_sets = 0;

  // The part's indices in the source glTF.
  uint32_t node = 0;
  uint32_t instance = 0;
  uint32_t primitive = 0;

  // Skinned parts only: the linear map of each vertex to the world, in place of `world`.
  std::vector<glm::mat3> skinning;

  bool is_refinable = true;   // false if it has an attribute that new vertices cannot be given
  uint32_t new_vertices = 0;  // how many of its last vertices a refinement has added

  // Whether a triangle that starts at the part's own `vertex` is wound the other way in its file.
  bool mirrors(uint32_t vertex) const;
};

// A vertex that a refinement has added, at a point of one of the source's triangles.
struct NewVertex {
  uint32_t index = 0;
  uint32_t source_triangle = 0;  // counted before the refinement
  glm::uvec3 corners{0};         // that triangle's vertices, counted after it
  glm::dvec3 weights{0};         // barycentrics
};

// An asset flattened to world space. Parts keep their source's vertices, in order.
struct Scene {
  std::vector<glm::dvec3> positions;
  std::vector<glm::vec3> normals;  // unit length
  std::vector<glm::uvec3> triangles;
  std::vector<Part> parts;
  std::vector<Material> materials;
  std::vector<Picture> images;  // RGBA
  std::vector<Lamp> lamps;
  std::vector<Camera> cameras;

  // `colors` and each of `uvs` are empty if no part has them. UVs include texture transforms.
  std::vector<glm::vec4> colors;
  std::array<std::vector<glm::vec2>, kTextureSlots> uvs;
  std::vector<std::string> notes;  // what was skipped or repaired while loading
  std::vector<NewVertex> new_vertices;
};

struct Bounds {
  glm::dvec3 low{0};
  glm::dvec3 high{0};

  glm::dvec3 centre() const { return (low + high) / 2.0; }
  double diagonal() const;

  // The most that rounding to a float can change a coordinate within the bounds.
  double float_rounding() const;

  // Whether that is large beside the bounds, as at map coordinates.
  bool is_far_for_floats() const { return float_rounding() > 4e-6 * diagonal(); }
};

// The triangle's unnormalised normal, whose length is twice the triangle's area.
glm::dvec3 area_vector(const Scene& scene, glm::uvec3 triangle);

// The bounds of the triangles with nonzero area: a stray vertex does not change an asset's size.
Bounds measure_bounds(const Scene& scene);

// Pads the colour and UV arrays that are not empty to one element per vertex.
void pad_attributes(Scene& scene);

// Appends the parts and lamps of `other` to `scene`.
void append(Scene& scene, const Scene& other);

// Replaces each zero normal of the part with the area-weighted mean of its triangles' normals, or
// with +Y if it has no triangles. Returns how many were replaced.
size_t fill_missing_normals(Scene& scene, const Part& part);

}  // namespace vbake
