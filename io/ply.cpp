#include "io/ply.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <sstream>

#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr std::string_view kBakedComment = "comment baked by vbake";

template <class T>
void put(Bytes& bytes, const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

bool is_color(const VertexAttribute& attribute) { return attribute.name == "COLOR_0"; }

std::string make_ply_header(const Scene& scene, const AttributeSet& added) {
  std::string text = fmt::format("ply\nformat binary_little_endian 1.0\n{} {}\nelement vertex {}\n",
                                 kBakedComment, added.description, scene.positions.size());
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz"})
    text += fmt::format("property float {}\n", name);
  for (const VertexAttribute& attribute : added.attributes) {
    const std::string name = to_lower(attribute.name.substr(1));
    for (size_t i = 0; i < attribute.width; ++i) {
      if (is_color(attribute)) {
        text +=
            fmt::format("property uchar {}\n", std::array{"red", "green", "blue", "alpha"}.at(i));
      } else {
        text += fmt::format("property float {}{}\n", name,
                            attribute.width > 1 ? fmt::format("_{}", i) : "");
      }
    }
  }
  return text +
         fmt::format("element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
                     scene.triangles.size());
}

// Sizes in bytes: `length` of a list's count field (0 if not a list), `value` of each value.
struct PlyProperty {
  size_t length = 0;
  size_t value = 0;
};

struct PlyElement {
  std::string name;
  size_t count = 0;
  std::vector<PlyProperty> properties;
};

size_t size_of_ply_type(const std::string& type) {
  if (type.ends_with("char") || type.ends_with("8")) return 1;
  if (type.ends_with("short") || type.ends_with("16")) return 2;
  return type == "double" || type.ends_with("64") ? 8 : 4;
}

std::vector<PlyElement> read_ply_elements(std::istream& header, std::string& format) {
  std::vector<PlyElement> elements;
  for (std::string line; std::getline(header, line);) {
    std::array<std::string, 4> words;
    std::istringstream(line) >> words[0] >> words[1] >> words[2] >> words[3];
    if (words[0] == "format") format = words[1];
    if (words[0] == "element")
      elements.push_back({words[1], std::strtoull(words[2].c_str(), nullptr, 10), {}});
    if (words[0] != "property" || elements.empty()) continue;
    const bool list = words[1] == "list";
    elements.back().properties.push_back(
        {list ? size_of_ply_type(words[2]) : 0, size_of_ply_type(words[list ? 3 : 1])});
  }
  return elements;
}

// Consumes one value from the front of `body`, and returns it as a count, or nullopt past the end.
std::optional<size_t> take_ply_value(std::string_view& body, const std::string& format,
                                     size_t size) {
  size_t value = 0;
  if (format == "ascii") {
    body.remove_prefix(std::min(body.find_first_not_of(" \t\r\n"), body.size()));
    size = std::min(body.find_first_of(" \t\r\n"), body.size());
    if (body.substr(0, size).find(',') != std::string_view::npos)
      reject("\"{}\" has a decimal comma, where PLY needs a point",
             body.substr(0, std::min<size_t>(size, 40)));
    std::from_chars(body.data(), body.data() + size, value);
  }
  if (size == 0 || size > body.size()) return {};
  for (size_t i = 0; format != "ascii" && i < size; ++i)
    value =
        value << 8 | static_cast<uint8_t>(body[format == "binary_big_endian" ? i : size - 1 - i]);
  body.remove_prefix(size);
  return value;
}

}  // namespace

void require_whole_ply(const Bytes& file) {
  const std::string_view text = as_text(file);
  const size_t end = text.find('\n', text.find("end_header"));
  if (end == std::string_view::npos) reject("it is truncated, or no PLY: its header has no end");
  std::istringstream header{std::string(text.substr(0, end))};
  std::string format;
  std::string_view body = text.substr(end + 1);
  for (const PlyElement& element : read_ply_elements(header, format)) {
    for (size_t record = 0; record < element.count && !element.properties.empty(); ++record) {
      const auto take = [&](size_t size) {
        const std::optional<size_t> value = take_ply_value(body, format, size);
        if (!value) reject("it is truncated at {} {} of {}", element.name, record, element.count);
        return *value;
      };
      for (const PlyProperty& property : element.properties) {
        for (size_t left = property.length > 0 ? take(property.length) : 1; left > 0; --left)
          take(property.value);
      }
    }
  }
}

Bytes encode_ply(const Scene& scene, const AttributeSet& added) {
  const std::string header = make_ply_header(scene, added);
  Bytes bytes(header.begin(), header.end());
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    put(bytes, glm::vec3(scene.positions[v]));
    put(bytes, scene.normals[v]);
    for (const VertexAttribute& attribute : added.attributes) {
      const float* values = &attribute.values[v * attribute.width];
      if (is_color(attribute)) {
        put(bytes,
            glm::u8vec4(glm::round(glm::convertLinearToSRGB(glm::make_vec4(values)) * 255.0F)));
      } else {
        for (size_t i = 0; i < attribute.width; ++i) put(bytes, values[i]);
      }
    }
  }
  for (const glm::uvec3 triangle : scene.triangles) {
    bytes.push_back(3);
    put(bytes, triangle);
  }
  return bytes;
}

bool is_baked_ply(const Bytes& file) {
  return as_text(file).substr(0, 200).find(kBakedComment) != std::string_view::npos;
}

}  // namespace vbake
