#pragma once

#include <map>
#include <memory>

#include "io/gltf/compression.h"
#include "io/gltf/document.h"

namespace vbake::gltf {

// Reads accessors of any layout: strided, sparse, quantised or compressed with meshopt.
// The document's resources must have been embedded.
class Accessors {
 public:
  explicit Accessors(const Document& document) : document_(document) {}

  // Returns `width` floats for each element. `width` must match the accessor's type.
  std::vector<float> read_floats(const Json& index, size_t width);
  std::vector<uint32_t> read_indices(const Json& index);

  // The bytes of a buffer view; they live as long as this object.
  std::span<const uint8_t> view_bytes(const Json& index);

  // The Draco mesh in a buffer view. It lives as long as this object.
  const DracoMesh& draco_mesh(const Json& view);

  // Decodes the nodes' Draco meshes ahead of their use, on several threads. Any fault is left for
  // that use to report, with the name of its part.
  void decode_draco_meshes(std::span<const Json* const> nodes);

 private:
  template <class T>
  std::vector<T> read(const Json& accessor, size_t width);
  template <class T>
  std::vector<T> read_elements(const Json& place, size_t component_type, size_t count,
                               size_t width);
  std::span<const uint8_t> stored_bytes(const Json& view) const;

  const Document& document_;
  std::map<size_t, Bytes> decoded_views_;
  std::map<size_t, std::unique_ptr<DracoMesh>> draco_meshes_;
};

// Adds an accessor with the componentType and `normalized` of `layout`, and returns its index.
size_t add_vertex_accessor(Document& document, const Json& layout, std::span<const float> values,
                           size_t width, bool with_bounds = false);

size_t size_of_component(const Json& accessor);

// Turns the integers of a `normalized` accessor into the fractions that they stand for.
void apply_normalization(const Json& accessor, std::span<float> values);

}  // namespace vbake::gltf
