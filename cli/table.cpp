#include "cli/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace vbake::cli {
namespace {

// In a terminal's columns. fmt pads by that width, so its padding tells it.
size_t width_of(const std::string& cell) {
  const size_t room = 2 * cell.size();
  return room + cell.size() - fmt::formatted_size("{:<{}}", cell, room);
}

}  // namespace

void print_columns(const TextTable& table, std::string_view alignments) {
  std::vector<size_t> widths;
  for (const TextRow& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], width_of(row[c]));
  }
  for (const TextRow& row : table) {
    std::string line;
    for (size_t c = 0; c < row.size(); ++c) {
      if (widths[c] == 0) continue;
      const std::string padding(widths[c] - width_of(row[c]), ' ');
      const bool is_right = c < alignments.size() && alignments[c] == '>';
      line += "  " + (is_right ? padding + row[c] : row[c] + padding);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace vbake::cli
