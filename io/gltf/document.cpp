#include "io/gltf/document.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace vbake::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are copied as they are");

constexpr uint32_t kGlbMagic = 0x46546C67;
constexpr uint32_t kJsonChunk = 0x4E4F534A;
constexpr uint32_t kBinaryChunk = 0x004E4942;
constexpr size_t kGlbHeaderBytes = 12;
constexpr size_t kChunkHeaderBytes = 8;

uint32_t word_at(std::span<const uint8_t> bytes, size_t offset) {
  if (offset + 4 > bytes.size()) reject("the GLB is truncated at byte {}", bytes.size());
  uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], 4);
  return word;
}

void append_word(Bytes& bytes, size_t word) {
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<uint8_t>(word >> shift));
}

size_t padded(size_t size) { return (size + 3) / 4 * 4; }

[[noreturn]] void reject_first_version() { reject("it is glTF 1; convert it to version 2.0"); }

const Json& objects_member(const Json& owner, const char* key) {
  const Json& list = array_member(owner, key);
  for (size_t i = 0; i < list.size(); ++i) {
    if (!list[i].is_object())
      reject("{}[{}] must be of type object, not {}", key, i, list[i].type_name());
  }
  return list;
}

// Whoever reads such an object later no longer knows the key of its list.
void require_lists_of_objects(const Json& json) {
  for (const char* key : {"accessors", "buffers", "bufferViews", "cameras", "images", "materials",
                          "nodes", "samplers", "scenes", "skins", "textures"})
    objects_member(json, key);
  for (const Json& mesh : objects_member(json, "meshes")) {
    for (const Json& primitive : objects_member(mesh, "primitives"))
      objects_member(primitive, "targets");
  }
  for (const Json& animation : objects_member(json, "animations")) {
    for (const char* key : {"channels", "samplers"}) objects_member(animation, key);
  }
  objects_member(extension_or_empty(json, "KHR_lights_punctual"), "lights");
}

Json parse_json(std::span<const uint8_t> text) {
  Json json = with_error_context("not glTF", [&] { return parse_shallow<Json>(as_text(text)); });
  // glTF 1 need not state its version, and has objects where glTF 2 has arrays.
  const auto is_keyed = [&](const char* key) {
    return json.contains(key) && json[key].is_object();
  };
  const Json::json_pointer stated("/asset/version");
  const std::string claimed = json.contains(stated) ? json[stated].dump() : "";
  if (claimed.starts_with('1') || claimed.starts_with("\"1") ||
      (claimed.empty() && (is_keyed("meshes") || is_keyed("nodes"))))
    reject_first_version();
  if (!json.contains("asset")) reject("not glTF: the JSON has no \"asset\"");
  const std::string version = text_member(object_member(json, "asset"), "version", "");
  if (!version.starts_with("2.")) reject("glTF version \"{}\" is not supported; 2.0 is", version);
  require_lists_of_objects(json);
  return json;
}

Document parse_glb(std::span<const uint8_t> bytes) {
  if (word_at(bytes, 4) == 1) reject_first_version();
  if (word_at(bytes, 4) != 2) reject("GLB version {} is not supported; 2 is", word_at(bytes, 4));
  const size_t length = word_at(bytes, 8);
  if (length > bytes.size()) {
    reject("the GLB is truncated: it has {} of its {} bytes", bytes.size(), length);
  }
  bytes = bytes.first(length);
  if (word_at(bytes, kGlbHeaderBytes + 4) != kJsonChunk) reject("the GLB has no JSON chunk");

  Document document;
  for (size_t offset = kGlbHeaderBytes; offset + kChunkHeaderBytes <= length;) {
    const size_t size = word_at(bytes, offset);
    const size_t start = offset + kChunkHeaderBytes;
    if (start + size > length) reject("the GLB is truncated: a chunk runs past its end");
    const auto chunk = bytes.subspan(start, size);
    if (offset == kGlbHeaderBytes) {
      document.json = parse_json(chunk);
    } else if (word_at(bytes, offset + 4) == kBinaryChunk) {
      document.binary.assign(chunk.begin(), chunk.end());
      break;
    }
    offset = start + size;
  }
  return document;
}

template <class Index>
size_t add_indices(Document& document, std::span<const Index> indices, size_t component_type) {
  const size_t view = document.add_view(std::as_bytes(indices));
  document.json["bufferViews"][view]["target"] = 34963;
  return push(document.json["accessors"], {{"bufferView", view},
                                           {"componentType", component_type},
                                           {"type", "SCALAR"},
                                           {"count", indices.size()}});
}

const Json& member_like(const Json& object, const char* key, const Json& empty) {
  if (!object.is_object())
    reject("expected an object with \"{}\" in it, found {}", key, object.type_name());
  const auto found = object.find(key);
  if (found == object.end()) return empty;
  if (std::string_view(found->type_name()) != empty.type_name())
    reject("\"{}\" must be of type {}, not {}", key, empty.type_name(), found->type_name());
  return *found;
}

bool is_size(const Json& value) {
  const double number = value.is_number() ? value.get<double>() : -1;
  return number >= 0 && number <= 0x1p53 && number == std::floor(number);
}

// The keys that lead from `owner` to that very value, such as "/nodes/0/mesh".
std::optional<std::string> find_place(const Json& owner, const Json& value) {
  if (&owner == &value) return "";
  if (!owner.is_structured()) return {};
  for (const auto& [key, member] : owner.items()) {
    if (const auto below = find_place(member, value)) return "/" + key + *below;
  }
  return {};
}

}  // namespace

const Json& Document::element(const char* array, const Json& index) const {
  const Json& elements = array_member(json, array);
  const auto name_of_index = [&] {
    return find_place(json, index).value_or(fmt::format("an index into {}", array));
  };
  const size_t position = is_size(index) ? index.get<size_t>() : as_size(index, name_of_index());
  if (position >= elements.size()) {
    reject("{}[{}] is out of range: the file has {}", array, position, elements.size());
  }
  return elements[position];
}

size_t Document::append(std::span<const std::byte> bytes) {
  const size_t offset = padded(binary.size());
  binary.resize(offset + bytes.size());
  std::copy(bytes.begin(), bytes.end(),
            std::as_writable_bytes(std::span(binary)).subspan(offset).begin());
  return offset;
}

size_t Document::add_view(std::span<const std::byte> bytes) {
  return push(json["bufferViews"],
              {{"buffer", 0}, {"byteOffset", append(bytes)}, {"byteLength", bytes.size()}});
}

size_t Document::add_float_accessor(std::span<const float> values, size_t width) {
  const size_t view = add_view(std::as_bytes(values));
  json["bufferViews"][view]["target"] = 34962;
  return push(json["accessors"], {{"bufferView", view},
                                  {"componentType", kFloatComponents},
                                  {"type", type_of_width(width)},
                                  {"count", values.size() / width}});
}

size_t Document::add_position_accessor(std::span<const float> xyz) {
  std::array<float, 3> low{xyz[0], xyz[1], xyz[2]};
  std::array<float, 3> high = low;
  for (size_t i = 0; i < xyz.size(); ++i) {
    low[i % 3] = std::min(low[i % 3], xyz[i]);
    high[i % 3] = std::max(high[i % 3], xyz[i]);
  }
  const size_t index = add_float_accessor(xyz, 3);
  json["accessors"][index].update({{"min", low}, {"max", high}});
  return index;
}

size_t Document::add_index_accessor(std::span<const uint32_t> indices) {
  return add_indices(*this, indices, 5125);
}

size_t Document::add_narrow_index_accessor(std::span<const uint32_t> indices) {
  // The largest value of the type would restart a strip.
  if (std::ranges::any_of(indices, [](uint32_t index) { return index >= UINT16_MAX; }))
    return add_index_accessor(indices);
  return add_indices<uint16_t>(*this, std::vector<uint16_t>(indices.begin(), indices.end()),
                               kUnsigned16Components);
}

Document parse_document(std::span<const uint8_t> bytes) {
  if (bytes.empty()) reject("the file is empty");
  if (bytes.size() >= 4 && word_at(bytes, 0) == kGlbMagic) return parse_glb(bytes);
  return {parse_json(bytes), {}};
}

Bytes write_glb(Document document) {
  if (!document.binary.empty()) document.json["buffers"][0]["byteLength"] = document.binary.size();
  std::string text = document.json.dump();
  text.resize(padded(text.size()), ' ');
  const size_t binary_size = padded(document.binary.size());
  const size_t length = kGlbHeaderBytes + 2 * kChunkHeaderBytes + text.size() + binary_size;
  if (length > kMaxGlbBytes) {
    reject("a GLB holds at most 4 GB, and this one needs {} bytes", length);
  }
  Bytes glb;
  glb.reserve(length);
  for (const size_t word :
       {size_t{kGlbMagic}, size_t{2}, length, text.size(), size_t{kJsonChunk}}) {
    append_word(glb, word);
  }
  glb.insert(glb.end(), text.begin(), text.end());
  append_word(glb, binary_size);
  append_word(glb, kBinaryChunk);
  glb.insert(glb.end(), document.binary.begin(), document.binary.end());
  glb.resize(length);
  return glb;
}

size_t as_size(const Json& value, std::string_view what) {
  if (!is_size(value)) {
    reject("{} must be a whole number from 0 up, not {}", what, value.dump().substr(0, 40));
  }
  return value.get<size_t>();
}

size_t size_member(const Json& object, const char* key, std::optional<size_t> fallback) {
  if (object.contains(key)) return as_size(object.at(key), key);
  if (!fallback) reject("\"{}\" is missing", key);
  return *fallback;
}

const Json& array_member(const Json& object, const char* key) {
  static const Json empty = Json::array();
  return member_like(object, key, empty);
}

const Json& object_member(const Json& object, const char* key) {
  static const Json empty = Json::object();
  return member_like(object, key, empty);
}

std::string text_member(const Json& object, const char* key, const char* fallback) {
  if (fallback == nullptr && !object.contains(key)) reject("\"{}\" is missing", key);
  return member_like(object, key, fallback != nullptr ? fallback : "").get<std::string>();
}

double number_member(const Json& object, const char* key, double fallback) {
  return member_like(object, key, fallback).get<double>();
}

bool flag_member(const Json& object, const char* key, bool fallback) {
  return member_like(object, key, fallback).get<bool>();
}

const Json* find_extension(const Json& object, const char* name) {
  const Json& extensions = object_member(object, "extensions");
  return extensions.contains(name) ? &object_member(extensions, name) : nullptr;
}

std::vector<double> numbers_member(const Json& object, const char* key, size_t count) {
  if (!object.contains(key)) return {};
  const Json& numbers = array_member(object, key);
  const auto is_number = [](const Json& value) { return value.is_number(); };
  if (numbers.size() != count || !std::all_of(numbers.begin(), numbers.end(), is_number)) {
    reject("\"{}\" must have {} numbers", key, count);
  }
  return numbers.get<std::vector<double>>();
}

std::vector<double> numbers_or(const Json& object, const char* key, std::vector<double> fallback) {
  return object.contains(key) ? numbers_member(object, key, fallback.size()) : std::move(fallback);
}

const Json& extension_or_empty(const Json& object, const char* name) {
  return object_member(object_member(object, "extensions"), name);
}

void erase_if_empty(Json& object, const char* key) {
  if (object.contains(key) && object[key].empty()) object.erase(key);
}

const char* find_meshopt_name(const Json& object) {
  const auto* found = std::ranges::find_if(
      kMeshoptNames, [&](const char* name) { return find_extension(object, name) != nullptr; });
  return found == kMeshoptNames.end() ? nullptr : *found;
}

std::string name_of(const Json& object) {
  const std::string name = text_member(object, "name", "");
  return name.substr(0, name.find('\0'));
}

Json& extras_of(Json& owner) {
  Json& extras = owner["extras"];
  if (!extras.is_null() && !extras.is_object()) extras = {{"original", extras}};
  return extras;
}

void add_extension(Json& json, Json& owner, const char* name, Json extension) {
  if (!declares_extension(json, name)) json["extensionsUsed"].push_back(name);
  owner["extensions"][name] = std::move(extension);
}

void remove_extension(Json& owner, const char* name) {
  if (find_extension(owner, name) != nullptr) owner["extensions"].erase(name);
  erase_if_empty(owner, "extensions");
}

bool declares_extension(const Json& json, const char* name) {
  return std::ranges::count(array_member(json, "extensionsUsed"), Json(name)) > 0;
}

void undeclare_extension(Json& json, const char* name) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    if (array_member(json, list).empty()) continue;
    std::erase(json[list].get_ref<Json::array_t&>(), Json(name));
    erase_if_empty(json, list);
  }
}

std::string type_of_width(size_t width) {
  if (width == 1) return "SCALAR";
  return width == 16 ? "MAT4" : fmt::format("VEC{}", width);
}

size_t push(Json& array, Json element) {
  array.push_back(std::move(element));
  return array.size() - 1;
}

size_t choose(const Json& elements, const std::string& choice, const char* kind) {
  std::string list;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (text_member(elements[i], "name", "") == choice) return i;
    list += fmt::format("{}{} \"{}\"", i > 0 ? ", " : "", i, text_member(elements[i], "name", ""));
  }
  for (size_t i = 0; i < elements.size(); ++i) {
    if (std::to_string(i) == choice) return i;
  }
  reject("it has no {} \"{}\"; it has {}", kind, choice, list.empty() ? "none" : list);
}

}  // namespace vbake::gltf
