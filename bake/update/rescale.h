// Brings an earlier bake's lights to the strength and colour that they have now, with no rays. What
// is left of the difference between the scenes is then for the rest of the update.
#pragma once

#include "bake/update/earlier_bake.h"

namespace vbake {

// Scales the result and its settings. Call it before the earlier scene is prepared. Returns whether
// the sky has changed. Throws CannotUpdate.
bool rescale_sky(EarlierBake& earlier, const Settings& now);

// Scales each group whose lights have all changed by one factor, in `result` and in its scene
// `before`. Returns those groups, as "sun", "lamps" or "group NAME". Throws CannotUpdate.
std::vector<std::string> rescale_groups(Result& result, KernelScene& before,
                                        const KernelScene& after);

}  // namespace vbake
