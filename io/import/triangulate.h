#pragma once

#include <memory>

#include "io/import/imported_scene.h"

class GLUtesselator;

namespace vbake {

// Cuts polygons into triangles that cover them exactly, and face the same way.
class Triangulator {
 public:
  Triangulator();

  // Returns three places in `face` for each triangle. They last until the next call.
  std::span<const uint32_t> triangulate(std::span<const glm::dvec3> positions,
                                        std::span<const uint32_t> face);

 private:
  void tessellate(glm::dvec3 normal);

  std::unique_ptr<GLUtesselator, void (*)(GLUtesselator*)> tessellator_;
  std::vector<glm::dvec3> points_;  // the face's, counted from its first
  std::vector<uint32_t> triangles_;
};

void triangulate(ImportedMesh& mesh);

}  // namespace vbake
