// Where a part is, in numbers that do not depend on how its surface is cut into triangles.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Placement {
  Bounds bounds;
  glm::dvec3 centroid{0};  // of its surface
  double area = 0;
  std::string mesh_hash;  // of its positions and triangles, whichever way those are wound
};

Placement measure_placement(const Result& result, const PartRecord& part);

}  // namespace vbake
