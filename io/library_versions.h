#pragma once

#include <string>
#include <utility>
#include <vector>

namespace vbake {

// Of the libraries that read and write files, by name.
std::vector<std::pair<std::string, std::string>> file_library_versions();

}  // namespace vbake
