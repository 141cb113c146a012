#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

namespace vbake {

// Adds one note for all the parts that share a cause, naming the first few. No parts, no note.
inline void add_note(std::vector<std::string>& notes, std::string cause,
                     const std::vector<std::string>& paths) {
  constexpr size_t kNamed = 8;
  for (size_t i = 0; i < std::min(paths.size(), kNamed); ++i)
    cause += fmt::format("{} \"{}\"", i == 0 ? ':' : ',', paths[i]);
  if (paths.size() > kNamed) cause += fmt::format(" and {} more", paths.size() - kNamed);
  if (!paths.empty()) notes.push_back(cause);
}

}  // namespace vbake
