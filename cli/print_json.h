#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace vbake::cli {

using Json = nlohmann::ordered_json;

// A file's name need not be UTF-8, as JSON must be.
inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace vbake::cli
