#pragma once

#include <string>

namespace vbake::kernel {

// NVIDIA's compiler heeds no #line, and reports a place as "<kernel>:N". This gives each such place
// in its log the file and line that the source's directives say.
std::string name_lines_in_log(const std::string& log, const std::string& source);

}  // namespace vbake::kernel
