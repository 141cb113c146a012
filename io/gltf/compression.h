// The decoders behind EXT_meshopt_compression, KHR_meshopt_compression and
// KHR_draco_mesh_compression.
#pragma once

#include <memory>

#include "io/gltf/document.h"

namespace draco {
class Mesh;
}

namespace vbake::gltf {

// `extension` is the buffer view's meshopt object; `length` is the view's own byteLength.
Bytes decode_meshopt(const Json& extension, std::span<const uint8_t> stored, size_t length);

class DracoMesh {
 public:
  explicit DracoMesh(std::span<const uint8_t> stored);
  DracoMesh(const DracoMesh&) = delete;
  DracoMesh& operator=(const DracoMesh&) = delete;
  ~DracoMesh();

  // Three indices for each triangle.
  std::vector<uint32_t> read_indices() const;

  // Integers are returned unscaled: the accessor says whether they are normalised.
  std::vector<float> read_floats(size_t id, size_t width) const;

 private:
  std::unique_ptr<draco::Mesh> mesh_;
};

}  // namespace vbake::gltf
