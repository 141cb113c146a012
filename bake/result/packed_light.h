// Light in four bytes, as one UV set of two 16-bit numbers. docs/engines.md has the decoders.
#pragma once

#include "bake/vertex_data.h"

namespace vbake {

// The bytes are ao, and the x, y and z of the mean open direction.
std::vector<float> pack_occlusion(const VertexArray& occlusion_sh);

// The bytes are the signed square roots of the red, green and blue that `transfer_sh` adds under a
// white sky, and the mean y of the part of the sky that this comes from. The tint of glass can be
// negative. Both arrays are in world space.
std::vector<float> pack_bounce(const VertexArray& occlusion_sh, const VertexArray& transfer_sh);

}  // namespace vbake
