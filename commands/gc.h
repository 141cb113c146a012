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
  uint64_t bytes_in_use = 0;  // the part of `bytes_kept` that live jobs use
  size_t folders_removed = 0;
};

// Removes the folders that are too old, and then the least recently used: intermediate passes
// first, finished results last. Spares whatever live jobs use, and whatever vbake did not write.
// Throws BadInput.
GcReport collect_garbage(const Path& work, const GcOptions& options);

}  // namespace vbake
