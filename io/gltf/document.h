// A glTF file as JSON and one binary buffer, with checked access to its members.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/bad_input.h"
#include "io/files.h"
#include "io/json_text.h"

namespace vbake::gltf {

using Json = nlohmann::json;

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kMeshopt = "EXT_meshopt_compression";
inline constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";

struct Document {
  Json json = Json::object();
  Bytes binary;  // buffer 0

  // The element of a top-level array, such as "accessors", that `index` refers to.
  const Json& element(const char* array, const Json& index) const;

  // The add_ functions append to the binary buffer, and return the new view's or accessor's index.
  size_t add_view(std::span<const std::byte> bytes);
  size_t add_float_accessor(std::span<const float> values, size_t width);
  size_t add_position_accessor(std::span<const float> xyz);
  size_t add_index_accessor(std::span<const uint32_t> indices);
};

// Takes a GLB or the text of a .gltf. External buffers are not read.
Document parse_document(std::span<const uint8_t> bytes);

Bytes write_glb(Document document);

// A whole number from 0 to 2^53, so that a few of them can be added without overflow.
size_t as_size(const Json& value, std::string_view what);
size_t size_member(const Json& object, const char* key, std::optional<size_t> fallback = {});

// These getters return an empty value, or null, if the member is missing.
const Json& array_member(const Json& object, const char* key);
const Json& object_member(const Json& object, const char* key);
const Json* find_extension(const Json& object, const char* name);
const Json& extension_or_empty(const Json& object, const char* name);

void erase_if_empty(Json& object, const char* key);
void undeclare_extension(Json& json, const char* name);

// The accessor type with `width` components, such as "VEC3".
std::string type_of_width(size_t width);

// Appends to `array`, and returns the new element's index.
size_t push(Json& array, Json element);

// The index of the element that `choice` names or numbers. Throws BadInput, listing the choices.
size_t choose(const Json& elements, const std::string& choice, const char* kind);

// Returns an empty vector if the member is missing; otherwise it must have `count` numbers.
std::vector<double> numbers_member(const Json& object, const char* key, size_t count);

std::vector<double> numbers_or(const Json& object, const char* key, std::vector<double> fallback);

}  // namespace vbake::gltf
