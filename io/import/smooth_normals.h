#pragma once

#include "io/import/imported_scene.h"

namespace vbake {

// Fills in the missing normals of a mesh of triangles whose polygons share no vertex. Each is the
// mean of the faces that meet there within `crease_degrees` of the vertex's own.
void add_smooth_normals(ImportedMesh& mesh, double crease_degrees);

// Normalises the normals of a mesh of triangles. A missing one becomes the mean of its faces'.
void make_unit_normals(ImportedMesh& mesh);

}  // namespace vbake
