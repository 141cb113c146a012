#include "io/gltf/document.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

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

Json parse_json(std::span<const uint8_t> text) {
  Json json = with_error_context("not glTF", [&] { return parse_shallow<Json>(as_text(text)); });
  if (!json.contains("asset")) reject("not glTF: the JSON has no \"asset\"");
  const std::string version = object_member(json, "asset").value("version", "");
  if (!version.starts_with("2.")) reject("glTF version \"{}\" is not supported; 2.0 is", version);
  return json;
}

Document parse_glb(std::span<const uint8_t> bytes) {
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

const Json& member_like(const Json& object, const char* key, const Json& empty) {
  if (!object.is_object()) reject("expected an object, found {}", object.type_name());
  const auto found = object.find(key);
  if (found == object.end()) return empty;
  if (found->type() != empty.type()) reject("\"{}\" must be an {}", key, empty.type_name());
  return *found;
}

}  // namespace

const Json& Document::element(const char* array, const Json& index) const {
  const Json& elements = array_member(json, array);
  const size_t position = as_size(index, fmt::format("an index into {}", array));
  if (position >= elements.size()) {
    reject("{}[{}] is out of range: the file has {}", array, position, elements.size());
  }
  return elements[position];
}

size_t Document::add_view(std::span<const std::byte> bytes) {
  const size_t offset = padded(binary.size());
  binary.resize(offset + bytes.size());
  std::copy(bytes.begin(), bytes.end(),
            std::as_writable_bytes(std::span(binary)).subspan(offset).begin());
  return push(json["bufferViews"],
              {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
}

size_t Document::add_float_accessor(std::span<const float> values, size_t width) {
  const size_t view = add_view(std::as_bytes(values));
  json["bufferViews"][view]["target"] = 34962;
  return push(json["accessors"], {{"bufferView", view},
                                  {"componentType", 5126},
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
  const size_t view = add_view(std::as_bytes(indices));
  json["bufferViews"][view]["target"] = 34963;
  return push(json["accessors"], {{"bufferView", view},
                                  {"componentType", 5125},
                                  {"type", "SCALAR"},
                                  {"count", indices.size()}});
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
  if (length > std::numeric_limits<uint32_t>::max()) {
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
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) {
    reject("{} must be a whole number from 0 up, not {}", what, value.dump().substr(0, 40));
  }
  return static_cast<size_t>(number);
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
    if (elements[i].value("name", "") == choice) return i;
    list += fmt::format("{}{} \"{}\"", i > 0 ? ", " : "", i, elements[i].value("name", ""));
  }
  for (size_t i = 0; i < elements.size(); ++i) {
    if (std::to_string(i) == choice) return i;
  }
  reject("it has no {} \"{}\"; it has {}", kind, choice, list.empty() ? "none" : list);
}

}  // namespace vbake::gltf
