// Shell patterns (*, ?, [a-c]) over names and paths. A pattern also matches its own literal text.
#pragma once

#include <string>

namespace vbake {

bool matches_name(const std::string& pattern, const std::string& name);

// True if the pattern matches the last nodes of the path, or all of them if it starts with a slash.
// A star stays within one node's name, and the numbers that make a path unique may be left out.
bool matches_node(const std::string& pattern, const std::string& path);

// Like matches_node, but also true if the pattern matches an ancestor of the node.
bool matches_node_or_above(const std::string& pattern, const std::string& path);

}  // namespace vbake
