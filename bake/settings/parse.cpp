#include "bake/settings/parse.h"

#include <charconv>
#include <cmath>

#include "io/bad_input.h"
#include "io/names.h"

namespace vbake {
namespace {

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Unlike strtod and strtoul, this ignores the locale and does not take 010 for eight.
template <class T>
bool read_whole(std::string_view text, T& value) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

}  // namespace

uint32_t parse_count(std::string_view text) {
  uint32_t count = 0;
  if (!read_whole(text, count)) reject("'{}' is not a whole number from 0 to {}", text, UINT32_MAX);
  return count;
}

double parse_number(std::string_view text) {
  double number = 0;
  if (!read_whole(text, number) || !std::isfinite(number))
    reject("'{}' is not a finite number, such as 0.5", text);
  return number;
}

glm::dvec3 parse_vector(std::string_view text) {
  const auto items = split_list(text);
  if (items.size() != 3) reject("'{}' is not three numbers, such as 0.5,1,0", text);
  return {parse_number(items[0]), parse_number(items[1]), parse_number(items[2])};
}

glm::dvec3 parse_color(std::string_view text) {
  const size_t count = split_list(text).size();
  if (count != 1 && count != 3)
    reject("'{}' is not one number or three, such as 0.5 or 1,0.9,0.8", text);
  return count == 1 ? glm::dvec3(parse_number(text)) : parse_vector(text);
}

Resolution parse_resolution(std::string_view text) {
  const size_t cross = text.find_first_of("xX,");
  Resolution size;
  if (cross == std::string_view::npos || !read_whole(text.substr(0, cross), size.width) ||
      !read_whole(text.substr(cross + 1), size.height))
    reject("'{}' is not a width and a height, such as 1920x1080", text);
  return size;
}

size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  return index_of_name(trim(text), names);
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    items.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

}  // namespace vbake
