#include <array>

#include "io/bad_input.h"
#include "io/import/readers.h"
#include "io/import/words.h"

namespace vbake {
namespace {

// One number is a grey. A spectral curve is not read.
void read_mtl_color(Words& words, glm::vec3& color) {
  if (words.peek() == "spectral") return;
  if (words.peek() == "xyz") words.take();
  words.drop_comment();
  color = glm::vec3(static_cast<float>(require_number(words.take())));
  if (words.peek().empty()) return;
  color.g = static_cast<float>(require_number(words.take()));
  color.b = static_cast<float>(require_number(words.take()));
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
  bool has_dissolve = false;
  for_each_statement(text, [&](std::string_view word, Words& words) {
    const std::string keyword = to_lower(std::string(word));
    if (keyword == "newmtl") {
      materials.push_back({words.rest(), glm::vec3(kObjGrey)});
      has_dissolve = false;
    }
    if (materials.empty()) return;
    ImportedMaterial& material = materials.back();
    if (keyword == "kd") read_mtl_color(words, material.color);
    if (keyword == "ke") read_mtl_color(words, material.emission);
    if (keyword == "map_kd") material.color_texture = read_mtl_texture(words);
    if (keyword == "map_ke" || keyword == "map_emissive")
      material.emission_texture = read_mtl_texture(words);
    if (keyword == "map_d") material.opacity_texture = read_mtl_texture(words);
    // Only d is in the specification, and tools disagree on which way Tr runs.
    if (keyword == "tr" && !has_dissolve)
      material.opacity = static_cast<float>(1 - require_number(words.take()));
    if (keyword != "d") return;
    if (words.peek() == "-halo") words.take();
    material.opacity = static_cast<float>(require_number(words.take()));
    has_dissolve = true;
  });
  return materials;
}

}  // namespace vbake
