#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/files.h"

namespace vbake::cli {

using Json = nlohmann::ordered_json;

// A file's name need not be UTF-8, as JSON must be.
inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

// Names come from files, and one with control codes in it could steer the terminal or forge a line.
inline std::string printable(std::string text) {
  for (char& letter : text) {
    if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) letter = '?';
  }
  return text;
}

inline void print_note(const Path& file, const std::string& note) {
  fmt::print(stderr, "note: {}: {}\n", file.string(), printable(note));
}

}  // namespace vbake::cli
