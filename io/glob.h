// Shell patterns (*, ?, [a-c]) over names and paths. A name that has such marks matches itself too.
#pragma once

#include <string>

namespace vbake {

bool matches_name(const std::string& pattern, const std::string& name);

// True if the pattern matches the last nodes of the path, or all of them if it starts with a slash.
// A star stays within one node's name, and the numbers that make a path unique may be left out.
bool matches_node(const std::string& pattern, const std::string& path);

// The same for the node itself or any above it.
bool matches_node_or_above(const std::string& pattern, const std::string& path);

}  // namespace vbake
