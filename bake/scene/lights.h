#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Fills in the scene's lights, its light groups' names and each triangle's emitter index. A scene
// with no sun, lamp, emitter or named group gets no group at all.
void add_lights(KernelScene& scene, const Roles& roles, const Settings& settings);

}  // namespace vbake
