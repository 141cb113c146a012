// Finds the parts that keep light from where it was meant to go. Each function returns parts.
#pragma once

#include <set>

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Bulbs and other housings that let nothing out of a lamp or an emitter.
std::set<uint32_t> find_housings(const KernelScene& scene, const kernel::World& world);

// Domes, sky boxes and closed rooms, which keep all of the sky from the other parts.
std::set<uint32_t> find_domes(const Mesh& mesh, const kernel::World& world);

// See-through parts where a ray that still carries light passes the limit of layers.
std::set<uint32_t> find_deep_layers(const Mesh& mesh, const kernel::World& world);

}  // namespace vbake
