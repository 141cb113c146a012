#pragma once

#include <string>
#include <utility>
#include <vector>

namespace vbake {

// The name and version of each library that reads or writes files.
std::vector<std::pair<std::string, std::string>> file_library_versions();

}  // namespace vbake
