#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "io/files.h"

namespace vbake {

// A file's name need not be UTF-8, as JSON must be.
template <class AnyJson>
std::string to_text(const AnyJson& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// Empty where the file is missing or damaged.
template <class T>
std::optional<T> read_json_as(const Path& path) {
  if (!is_present(path)) return {};
  try {
    return nlohmann::json::parse(std::ifstream(path)).get<T>();
  } catch (const nlohmann::json::exception&) {
    return {};
  } catch (const std::ios_base::failure&) {
    return {};
  }
}

}  // namespace vbake
