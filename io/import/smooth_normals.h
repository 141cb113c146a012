#pragma once

#include <assimp/mesh.h>

namespace vbake {

// Gives normals to a mesh of triangles that has none, and whose polygons share no vertex. Each is
// the mean of the faces that meet there within `crease_degrees` of the vertex's own.
void add_smooth_normals(aiMesh& mesh, double crease_degrees);

}  // namespace vbake
