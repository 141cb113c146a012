#pragma once

#include "io/import/imported_scene.h"

namespace vbake {

// Keeps the first of the vertices that agree, and drops those that no face uses.
void join_vertices(ImportedMesh& mesh);

}  // namespace vbake
