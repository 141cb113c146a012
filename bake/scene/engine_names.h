// Names by which game engines know levels of detail and shapes that are never drawn.
#pragma once

#include "io/scene.h"

namespace vbake {

// A bit for each level of detail that each part is in. A part whose node, an ancestor or mesh is
// named like Rock_LOD1 is in that level. The finest of a set serves all finer levels too, and each
// serves until the next. Levels from MSFT_lod stay as they are.
std::vector<uint32_t> find_levels_by_name(const Scene& scene);

// Whether the part's node or mesh is named as one of Unreal's or Godot's collision shapes.
bool is_named_as_collision_shape(const Part& part);

}  // namespace vbake
