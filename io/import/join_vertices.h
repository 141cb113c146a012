#pragma once

#include <assimp/mesh.h>

namespace vbake {

// Keeps the first of the vertices that agree, and drops those that no face uses. Bones and morphs
// are not updated.
void join_vertices(aiMesh& mesh);

}  // namespace vbake
