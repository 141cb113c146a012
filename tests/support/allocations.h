#pragma once

#include <cstddef>

namespace vbake::test {

// The number of calls to operator new on this thread so far.
size_t count_allocations();

}  // namespace vbake::test
