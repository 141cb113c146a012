// An excerpt is the whole scene with sites on only some of it. The rest shadows and reflects as a
// blocker does. So the usual passes bake it, on any device and executor, under keys of its own.
#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// The vertices whose shares are above 0, and those around them, which the fit needs.
std::vector<uint32_t> list_excerpt_vertices(const Mesh& mesh, std::span<const float> new_shares);

// `scene` must have been turned to its baked sides, and its decals must have stopped casting. The
// excerpt's own vertices are `vertices`, in their order.
KernelScene make_excerpt(KernelScene scene, std::span<const uint32_t> vertices,
                         std::span<const float> new_shares, const SetupChoices& whole);

// Takes the survey's numbers to a kernel space that is `ratio` times as large.
void rescale_survey(double ratio, SetupChoices& choices);

}  // namespace vbake
