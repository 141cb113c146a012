#pragma once

#include <cstddef>

namespace vbake::test {

// Of operator new, on this thread so far.
size_t count_allocations();

}  // namespace vbake::test
