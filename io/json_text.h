// JSON to and from text. Include this only from .cpp files: the JSON library's header is heavy.
#pragma once

#include <cmath>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "io/bad_input.h"
#include "io/files.h"

namespace vbake {

inline constexpr int kMaxJsonDepth = 200;

// Replaces invalid UTF-8, which a file name may contain and JSON may not.
template <class AnyJson>
std::string to_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// The exception's message without the JSON library's own prefix.
inline std::string_view cause_of(const nlohmann::json::exception& problem) {
  const std::string_view message = problem.what();
  return message.substr(message.find("] ") + 2);
}

// The JSON library would cast any number, even one that a Count cannot hold. Throws BadInput.
template <class Count, class AnyJson>
Count read_count(const AnyJson& value) {
  const auto number = value.template get<double>();
  if (number < 0 || number != std::floor(number) ||
      number >= std::ldexp(1.0, std::numeric_limits<Count>::digits))
    reject("{} is not a count", to_text(value));
  return static_cast<Count>(number);
}

// Runs `read`, and prefixes `place` to the message of any BadInput or JSON error that it throws.
template <class Read>
decltype(auto) with_error_context(std::string_view place, Read&& read) {
  try {
    return read();
  } catch (const BadInput& problem) {
    reject("{}: {}", place, problem.what());
  } catch (const nlohmann::json::exception& problem) {
    reject("{}: {}", place, cause_of(problem));
  }
}

// Parses untrusted JSON, checking its depth first, because copying and writing JSON recurse.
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
  return with_error_context("not JSON in UTF-8, or truncated",
                            [&] { return AnyJson::parse(text); });
}

// Returns nullopt if the file is missing or damaged.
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
