#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vbake::cli {

using TextRow = std::vector<std::string>;
using TextTable = std::vector<TextRow>;

// Prints indented columns, each as wide as its widest cell. A '>' in `alignments` sets that column
// to the right. Rows may be short.
void print_columns(const TextTable& table, std::string_view alignments = {});

}  // namespace vbake::cli
