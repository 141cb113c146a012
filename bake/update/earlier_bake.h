// The result that an update starts from, with the scene that it was baked from.
#pragma once

#include "bake/result/result_file.h"
#include "bake/scene/kernel_scene.h"

namespace vbake {

// Says why everything must be baked: an update could not be right, or would save nothing.
class CannotUpdate : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct EarlierBake {
  Result result;
  Settings settings;                         // with the content of the files that they name
  Scene asset;                               // with its new vertices
  std::vector<glm::uvec3> source_triangles;  // as `asset` had them before its refinement
  std::vector<Part> source_parts;            // likewise
  bool has_same_views = true;
};

// `now` are the update's settings. Throws CannotUpdate, or BadInput for a file that is damaged or
// no result.
EarlierBake read_earlier_bake(const Path& path, const Settings& now, const NamedFiles& named_files);

// The names of the settings that differ. Throws CannotUpdate if one of them changes how all light
// is computed.
std::vector<std::string> compare_settings(const EarlierBake& earlier, Settings now);

// Throws CannotUpdate unless the scenes differ only in their meshes and the lights of their groups.
void require_same_surroundings(const KernelScene& before, const KernelScene& after);

}  // namespace vbake
