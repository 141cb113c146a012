// The values of flags. Each of these throws BadInput, quoting the text.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bake/settings/settings.h"
#include "cli/command.h"

namespace vbake::cli {

uint32_t parse_count(std::string_view text);
double parse_number(std::string_view text);
glm::dvec3 parse_vector(std::string_view text);

// One number for a grey, or three.
glm::dvec3 parse_color(std::string_view text);

// Such as 1920x1080.
Resolution parse_resolution(std::string_view text);

// The index of `text` among `names`.
size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

// At commas, without the spaces around them.
std::vector<std::string_view> split_list(std::string_view text);

Flag switch_flag(std::string name, std::string help, bool& target);
Flag list_flag(std::string name, std::string placeholder, std::string help,
               std::vector<std::string>& target);
Flag count_flag(std::string name, std::string help, uint32_t& target);

std::vector<Flag> join_flags(const std::vector<std::vector<Flag>>& groups);

}  // namespace vbake::cli
