// `bake --update`: keeps an earlier result's values where an edit has not changed them.
#pragma once

#include "bake/update/changes.h"
#include "commands/bake_request.h"
#include "commands/run_bake.h"

namespace vbake {

struct UpdateReport {
  Changes changes;
  double share = 1;       // of the vertices, that were baked again
  std::string why_whole;  // why everything was baked, or else empty
};

// What the caller has loaded. An update that refines replaces both scenes.
struct LoadedScenes {
  Scene& asset;
  PreparedScene& prepared;
  bool are_samples_given = false;
  EarlyDevices& early_devices;
};

// Returns nothing if everything must be baked. The report then says why, `spent` has what it cost
// to find out, and the scenes and the request are as they were. Throws BadInput.
std::optional<Bake> try_update(BakeRequest& request, const RunOptions& options,
                               const LoadedScenes& loaded, UpdateReport& report, Execution& spent);

}  // namespace vbake
