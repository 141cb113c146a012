// A glTF file as JSON and one binary buffer, with checked access to its members.
#pragma once

#include <array>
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
inline constexpr std::array kMeshoptNames{kMeshopt, "KHR_meshopt_compression"};
inline constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
inline constexpr const char* kQuantization = "KHR_mesh_quantization";
inline constexpr const char* kUnlit = "KHR_materials_unlit";

inline constexpr size_t kUnsigned8Components = 5121;
inline constexpr size_t kSigned16Components = 5122;
inline constexpr size_t kUnsigned16Components = 5123;
inline constexpr size_t kFloatComponents = 5126;

inline constexpr int kLinearFilter = 9729;
inline constexpr int kRepeat = 10497;
inline constexpr int kClampToEdge = 33071;

inline constexpr size_t kMaxGlbBytes = UINT32_MAX;

struct Document {
  Json json = Json::object();
  Bytes binary;  // buffer 0

  // The element of a top-level array, such as "accessors", that `index` refers to.
  const Json& element(const char* array, const Json& index) const;

  // Returns where in the binary buffer the bytes begin.
  size_t append(std::span<const std::byte> bytes);

  // The add_ functions append to the binary buffer, and return the new view's or accessor's index.
  size_t add_view(std::span<const std::byte> bytes);
  size_t add_float_accessor(std::span<const float> values, size_t width);
  size_t add_position_accessor(std::span<const float> xyz);
  size_t add_index_accessor(std::span<const uint32_t> indices);
  size_t add_narrow_index_accessor(std::span<const uint32_t> indices);  // in 16 bits, if they fit
};

// Takes a GLB or the text of a .gltf. External buffers are not read.
Document parse_document(std::span<const uint8_t> bytes);

Bytes write_glb(Document document);

// A whole number from 0 to 2^53, so that a few of them can be added without overflow.
size_t as_size(const Json& value, std::string_view what);
size_t size_member(const Json& object, const char* key, std::optional<size_t> fallback = {});

// These getters name the key of a member that is of another type. Without a fallback, a text must
// be there.
std::string text_member(const Json& object, const char* key, const char* fallback = nullptr);
double number_member(const Json& object, const char* key, double fallback);
bool flag_member(const Json& object, const char* key, bool fallback);

// These getters return an empty value, or null, if the member is missing.
const Json& array_member(const Json& object, const char* key);
const Json& object_member(const Json& object, const char* key);
const Json* find_extension(const Json& object, const char* name);
const Json& extension_or_empty(const Json& object, const char* name);

// Which of kMeshoptNames a buffer or a buffer view has; null for neither.
const char* find_meshopt_name(const Json& object);

// The object's name, up to any NUL: results store names as C strings.
std::string name_of(const Json& object);

// Extras may be any JSON value. A non-object is kept as "original" inside a new object.
Json& extras_of(Json& owner);

void erase_if_empty(Json& object, const char* key);

// `json` is the document's, whose list of extensions gets the name.
void add_extension(Json& json, Json& owner, const char* name, Json extension);
void remove_extension(Json& owner, const char* name);
bool declares_extension(const Json& json, const char* name);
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
