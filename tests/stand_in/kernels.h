#pragma once

#include <functional>
#include <string>

namespace stand_in {

// Copies a launch's arguments, and returns what runs so many groups of threads with them.
using Entry = std::function<std::function<void(unsigned groups)>(void** arguments)>;

// Null if entries.cl has no such entry point.
const Entry* find_entry(const std::string& name);

}  // namespace stand_in
