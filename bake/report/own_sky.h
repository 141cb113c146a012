#pragma once

#include "bake/result/result_file.h"

namespace vbake {

// The SH of the sky that a result was lit by, one for each coefficient of its transfer_sh. A result
// does not hold its sky's picture, so that sky is the one that best explains the illumination.
// Empty if the result lacks the outputs for it.
std::vector<glm::vec3> recover_sky(const Result& result);

}  // namespace vbake
