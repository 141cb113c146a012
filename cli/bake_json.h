#pragma once

#include "cli/print.h"
#include "commands/bake.h"

namespace vbake::cli {

// What `bake --json` prints, and `batch --json` for each asset.
Json describe_bake(const BakeRequest& request, const BakeReport& report);

}  // namespace vbake::cli
