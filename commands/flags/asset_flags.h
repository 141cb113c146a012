// The flags of the commands that read an asset.
#pragma once

#include "commands/bake_request.h"
#include "commands/check.h"
#include "commands/cull.h"
#include "commands/flags/flag.h"

namespace vbake {

// What is baked, and on which device. `bake`, `plan` and each asset of a batch take these.
std::vector<Flag> bake_flags(BakeRequest& request);

// The same with --update and the executor's flags, for a bake that waits for its result.
std::vector<Flag> whole_bake_flags(BakeRequest& request);

std::vector<Flag> check_flags(CheckRequest& request);
std::vector<Flag> cull_flags(CullRequest& request);

}  // namespace vbake
