// The flags that `bake`, `plan` and `batch` share.
#pragma once

#include "cli/command.h"
#include "commands/bake_request.h"

namespace vbake::cli {

// Every flag that may differ from one asset of a batch to the next.
std::vector<Flag> bake_flags(BakeRequest& request);

}  // namespace vbake::cli
