#pragma once

#include <string_view>

namespace vbake::kernel {

// A kernel source by its path under kernels/, or entries.fatbin. Empty if there is no such file.
std::string_view embedded_file(std::string_view name);

}  // namespace vbake::kernel
