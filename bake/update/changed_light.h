// Finds where an edit changes the light, by shooting that change from the edit as particles. Their
// number follows from the precision that is needed, and not from how far the effect reaches.
//
// The new light less the old is exactly what the edited surfaces do differently to the old light,
// carried through the new scene. Signs are left out, so the particles bound that difference.
#pragma once

#include "bake/update/edit.h"
#include "bake/update/sensitivity.h"

namespace vbake {

// By the new mesh's vertex: sums over the particles that it caught. A particle's weight is the area
// over which it would double the light there.
struct ChangedLight {
  std::vector<double> weights;
  std::vector<double> squared_weights;
  double coarseness = 0;  // the most area of an edited surface that one sample stood for
  // Of the edited surfaces, if there are any.
  double least_area = HUGE_VAL;
  double most_area = HUGE_VAL;
  uint64_t rays = 0;
};

struct EditedScenes {
  const KernelScene& before;
  const kernel::SceneBvh& old_bvh;
  const KernelScene& after;   // turned to its baked sides
  kernel::SceneBvh& new_bvh;  // is left with other layers
  const MeshTwins& twins;
  const Edit& edit;
  glm::vec3 sky;  // the radiance of a sky with no picture
};

// No number of threads changes the result.
ChangedLight shoot_changed_light(const EditedScenes& scenes, const Sensitivity& sensitivity,
                                 uint32_t samples);

}  // namespace vbake
