#pragma once

#include "commands/library/commands.h"
#include "io/import/imported_scene.h"

namespace vbake {

// Gives each mesh a node and a material of its name. Throws BadInput.
ImportedScene import_named_meshes(std::span<const library::NamedMesh> meshes);

}  // namespace vbake
