#include <array>
#include <cmath>
#include <map>

#include "io/bad_input.h"
#include "io/import/readers.h"
#include "io/import/words.h"

namespace vbake {
namespace {

float take_finite(Words& words) {
  words.drop_comment();
  const std::string_view word = words.take();
  const auto number = static_cast<float>(require_number(word));
  if (!std::isfinite(number)) reject("\"{}\" is not a finite number", word.substr(0, 40));
  return number;
}

// One number is a grey. A spectral curve is not read.
void read_mtl_color(Words& words, glm::vec3& color) {
  if (words.peek() == "spectral") return;
  if (words.peek() == "xyz") words.take();
  color = glm::vec3(take_finite(words));
  if (words.peek().empty()) return;
  color.g = take_finite(words);
  color.b = take_finite(words);
}

std::optional<ImportedTexture> read_mtl_texture(Words& words) {
  ImportedTexture texture;
  while (words.peek().starts_with('-') && words.peek().find('.') == std::string_view::npos) {
    const std::string_view option = words.take();
    std::array<double, 3> numbers{};
    if (option == "-s") numbers.fill(1);
    if (option == "-s" || option == "-o" || option == "-t" || option == "-mm") {
      words.take_numbers(numbers);
    } else if (const std::string_view value = words.take(); option == "-clamp") {
      texture.clamps = value == "on";
    }
    if (option == "-s") texture.scale = {numbers[0], numbers[1]};
    if (option == "-o") texture.offset = {numbers[0], numbers[1]};
  }
  texture.file = words.rest();
  std::erase(texture.file, '"');
  if (texture.file.empty()) return {};
  return texture;
}

}  // namespace

std::vector<ImportedMaterial> read_mtl(std::string_view text) {
  std::vector<ImportedMaterial> materials;
  std::map<std::string, size_t> indices;
  size_t current = 0;
  bool has_dissolve = false;
  for_each_statement(text, Backslash::kIsText, [&](std::string_view word, Words& words) {
    const std::string keyword = to_lower(std::string(word));
    if (keyword == "newmtl") {
      // A name that comes again adds to its material.
      current = indices.try_emplace(words.rest(), materials.size()).first->second;
      if (current == materials.size()) materials.push_back({words.rest(), glm::vec3(kObjGrey)});
      has_dissolve = false;
    }
    if (materials.empty() || words.peek().empty()) return;
    ImportedMaterial& material = materials[current];
    if (keyword == "kd") read_mtl_color(words, material.color);
    if (keyword == "ke") read_mtl_color(words, material.emission);
    if (keyword == "map_kd") material.color_texture = read_mtl_texture(words);
    if (keyword == "map_ke" || keyword == "map_emissive")
      material.emission_texture = read_mtl_texture(words);
    if (keyword == "map_d") material.opacity_texture = read_mtl_texture(words);
    // Only d is in the specification, and tools disagree on which way Tr runs.
    if (keyword == "tr" && !has_dissolve) material.opacity = 1 - take_finite(words);
    if (keyword != "d") return;
    if (words.peek() == "-halo") words.take();
    material.opacity = take_finite(words);
    has_dissolve = true;
  });
  return materials;
}

}  // namespace vbake
