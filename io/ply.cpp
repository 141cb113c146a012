#include "io/ply.h"

#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace vbake {
namespace {

template <class T>
void put(Bytes& bytes, const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

bool is_color(const VertexAttribute& attribute) { return attribute.name == "COLOR_0"; }

std::string make_ply_header(const Scene& scene, const AttributeSet& added, bool has_doubles) {
  std::string text =
      fmt::format("ply\nformat binary_little_endian 1.0\ncomment {} {}\nelement vertex {}\n",
                  kBakedPlyComment, added.description, scene.positions.size());
  for (const char* name : {"x", "y", "z"})
    text += fmt::format("property {} {}\n", has_doubles ? "double" : "float", name);
  for (const char* name : {"nx", "ny", "nz"}) text += fmt::format("property float {}\n", name);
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

}  // namespace

Bytes encode_ply(const Scene& scene, const AttributeSet& added) {
  const bool has_doubles = measure_bounds(scene).is_far_for_floats();
  const std::string header = make_ply_header(scene, added, has_doubles);
  Bytes bytes(header.begin(), header.end());
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    if (has_doubles) {
      put(bytes, scene.positions[v]);
    } else {
      put(bytes, glm::vec3(scene.positions[v]));
    }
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

}  // namespace vbake
