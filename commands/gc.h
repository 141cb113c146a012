#pragma once

#include <optional>

#include "io/files.h"

namespace vbake {

struct GcOptions {
  std::optional<uint64_t> max_bytes;
  std::optional<double> max_seconds;  // since a file was last used
  bool dry_run = false;
};

struct GcReport {
  uint64_t bytes_removed = 0;
  uint64_t bytes_kept = 0;
  uint64_t bytes_in_use = 0;  // of those kept
  size_t folders_removed = 0;
};

// Removes what is too old, and then the least recently used: passes first, and finished results
// only after all of those. It leaves what live jobs use, and all that vbake did not write.
// Throws BadInput.
GcReport collect_garbage(const Path& work, const GcOptions& options);

}  // namespace vbake
