#pragma once

#include <fmt/core.h>

#include "commands/json_reports.h"
#include "io/files.h"
#include "io/json_text.h"

namespace vbake::cli {

using Json = JsonReport;

inline void print_json(const Json& json) { fmt::print("{}\n", to_text(json, 2)); }

inline std::vector<std::string> names_of(const std::vector<Path>& files) {
  return {files.begin(), files.end()};
}

// Replaces control codes with '?'. Names come from files, and could otherwise steer the terminal or
// forge a line.
inline std::string printable(std::string text) {
  for (char& letter : text) {
    if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) letter = '?';
  }
  return text;
}

inline void print_note(const Path& file, const std::string& note) {
  fmt::print(stderr, "note: {}: {}\n", file.string(), printable(note));
}

inline void print_written(const Path& input, const std::vector<Path>& files,
                          const std::vector<std::string>& notes, bool json, bool quiet) {
  if (json) print_json(describe_written(files, notes));
  if (quiet) return;
  for (const std::string& note : notes) print_note(input, note);
  for (const Path& file : files) fmt::print(stderr, "wrote {}\n", file.string());
}

}  // namespace vbake::cli
