#pragma once

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <set>

#include "io/gltf/accessors.h"

namespace vbake::gltf {

// A primitive as indexed triangles, in its mesh's space. Vectors are three floats a vertex.
struct Primitive {
  struct Influences {  // four joints and weights per vertex
    std::vector<float> joints;
    std::vector<float> weights;
  };

  std::vector<float> positions;
  std::vector<float> normals;  // empty if the primitive has none
  std::vector<glm::uvec3> triangles;
  std::vector<Influences> influences;
  std::vector<glm::vec4> colors;                 // empty if the primitive has none
  std::map<size_t, std::vector<float>> uv_sets;  // the requested sets that exist
  uint32_t uv_set_count = 0;

  size_t vertex_count() const { return positions.size() / 3; }
};

// False for points and lines, and where there are no positions.
bool has_surface(const Json& primitive);

// The primitives of all meshes. The pointers last until a mesh is added.
std::vector<Json*> list_primitives(Json& json);

// The components of each of its elements.
size_t width_of_accessor(const Json& accessor);

// Makes the primitive a plain list of triangles. None of its attributes may still be in Draco.
void set_triangles(Document& document, std::span<const uint32_t> indices, Json& primitive);

void undeclare_unused_draco(Json& json);

// One attribute, from the primitive's Draco stream if that has it.
std::vector<float> read_attribute(const Document& document, Accessors& accessors,
                                  const Json& primitive, const std::string& name, size_t width);

// All of a primitive's attributes by name, each as wide as its accessor's type.
std::map<std::string, std::vector<float>> read_all_attributes(const Document& document,
                                                              Accessors& accessors,
                                                              const Json& primitive,
                                                              size_t vertex_count);

// Reads a primitive, with its morph targets applied by `weights`.
Primitive read_primitive(const Document& document, Accessors& accessors, const Json& primitive,
                         std::span<const double> weights, const std::set<size_t>& uv_sets);

}  // namespace vbake::gltf
