// Values as a user types them. Each parser throws BadInput, quoting the text.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace vbake {

struct Resolution {
  uint32_t width = 0;
  uint32_t height = 0;
};

uint32_t parse_count(std::string_view text);
double parse_number(std::string_view text);
glm::dvec3 parse_vector(std::string_view text);

// Takes one number for a grey, or three.
glm::dvec3 parse_color(std::string_view text);

// Takes a size such as 1920x1080.
Resolution parse_resolution(std::string_view text);

// Returns the index of `text` among `names`.
size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

// Splits at commas, and drops the spaces around them.
std::vector<std::string_view> split_list(std::string_view text);

}  // namespace vbake
