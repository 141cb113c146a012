// JSON to and from text, for sources alone: the library's header is heavy.
#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "io/bad_input.h"
#include "io/files.h"

namespace vbake {

inline constexpr int kMaxJsonDepth = 200;

// A file's name need not be UTF-8, as JSON must be.
template <class AnyJson>
std::string to_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// Without the JSON library's own prefix.
inline std::string_view cause_of(const nlohmann::json::exception& problem) {
  const std::string_view message = problem.what();
  return message.substr(message.find("] ") + 2);
}

// Runs `read`, and puts `place` before the message of any fault that it finds.
template <class Read>
decltype(auto) within(std::string_view place, Read&& read) {
  try {
    return read();
  } catch (const BadInput& problem) {
    reject("{}: {}", place, problem.what());
  } catch (const nlohmann::json::exception& problem) {
    reject("{}: {}", place, cause_of(problem));
  }
}

// Copying and writing JSON recurse, so the depth of a stranger's has to be bounded before it is
// built.
template <class AnyJson>
AnyJson parse_shallow(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted && text[i] == '\\') ++i;
    if (quoted) continue;
    if (text[i] == ']' || text[i] == '}') --depth;
    if ((text[i] == '[' || text[i] == '{') && ++depth > kMaxJsonDepth)
      reject("the JSON is nested more than {} deep", kMaxJsonDepth);
  }
  return within("not JSON in UTF-8, or truncated", [&] { return AnyJson::parse(text); });
}

// Empty where the file is missing or damaged.
template <class T>
std::optional<T> read_json_as(const Path& path) {
  if (!is_present(path)) return {};
  try {
    return parse_shallow<nlohmann::json>(as_text(read_file(path))).get<T>();
  } catch (const nlohmann::json::exception&) {
    return {};
  } catch (const BadInput&) {
    return {};
  }
}

}  // namespace vbake
