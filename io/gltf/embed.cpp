#include "io/gltf/embed.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "io/gltf/gltf.h"
#include "io/markup.h"

namespace vbake::gltf {
namespace {

template <class T>
using GlibMemory = std::unique_ptr<T, decltype(&g_free)>;

bool is_data_uri(const std::string& uri) { return uri.starts_with("data:"); }

Bytes decode_data_uri(const std::string& uri) {
  const std::string_view marker = ";base64,";
  const size_t found = uri.find(marker);
  if (found == std::string::npos) reject("a data URI must be base64");
  return from_base64(&uri[found + marker.size()]);
}

Path resolve(const std::string& uri, const AssetFolder& folder) {
  if (const size_t nul = std::min(uri.find('\0'), uri.find("%00")); nul != std::string::npos)
    reject("its URI has a NUL after \"{}\", which no file's name can have", uri.substr(0, nul));
  if (GlibMemory<char>(g_uri_parse_scheme(uri.c_str()), g_free)) {
    reject("\"{}\" is not a relative file name, and URLs are never fetched", uri);
  }
  const GlibMemory<char> name(g_uri_unescape_string(uri.c_str(), nullptr), g_free);
  if (!name) reject("\"{}\" is not a valid URI: a percent sign is written %25", uri);
  return folder.resolve(name.get());
}

void require_embeddable(size_t bytes) {
  if (bytes > kMaxGlbBytes)
    reject("its {:.1f} GiB are past the limit of 4 GiB that a GLB can hold",
           static_cast<double>(bytes) * 0x1p-30);
}

bool requires_meshopt(const Json& json) {
  const Json& required = array_member(json, "extensionsRequired");
  return std::ranges::any_of(kMeshoptNames, [&](const char* name) {
    return std::ranges::count(required, Json(name)) > 0;
  });
}

bool is_placeholder(const Json& buffer) {
  const char* meshopt = find_meshopt_name(buffer);
  return meshopt != nullptr && flag_member(*find_extension(buffer, meshopt), "fallback", false);
}

// Where an old buffer's bytes are now.
struct NewPlace {
  size_t buffer = 0;
  size_t offset = 0;
  size_t length = 0;
};

void relocate(Json& view, const std::vector<NewPlace>& places) {
  const size_t buffer = size_member(view, "buffer");
  if (buffer >= places.size()) reject("buffers[{}] is out of range", buffer);
  const NewPlace& place = places[buffer];
  const size_t offset = size_member(view, "byteOffset", 0);
  const size_t end = offset + size_member(view, "byteLength");
  if (end > place.length) {
    reject("it ends at byte {} of a buffer of {} bytes", end, place.length);
  }
  view["buffer"] = place.buffer;
  if (place.offset > 0) view["byteOffset"] = place.offset + offset;
}

void relocate_views(Document& document, const std::vector<NewPlace>& places) {
  for (size_t v = 0; v < array_member(document.json, "bufferViews").size(); ++v) {
    with_error_context(fmt::format("buffer view {}", v), [&] {
      Json& view = document.json["bufferViews"][v];
      relocate(view, places);
      if (const char* meshopt = find_meshopt_name(view))
        relocate(view["extensions"][meshopt], places);
    });
  }
}

Bytes read_buffer(const Json& buffer, const AssetFolder& folder, Bytes& glb_chunk) {
  const size_t length = size_member(buffer, "byteLength");
  require_embeddable(length);
  Bytes bytes;
  if (buffer.contains("uri")) {
    const auto uri = text_member(buffer, "uri");
    bytes = is_data_uri(uri) ? decode_data_uri(uri) : read_embeddable_file(resolve(uri, folder));
  } else {
    bytes.swap(glb_chunk);
  }
  if (bytes.size() < length) {
    const std::string name = text_member(buffer, "uri", "the binary chunk");
    reject("{} is truncated: it has {} of its {} bytes", is_data_uri(name) ? "the data" : name,
           bytes.size(), length);
  }
  bytes.resize(length);
  return bytes;
}

void merge_buffers(Document& document, const AssetFolder& folder) {
  Bytes glb_chunk = std::exchange(document.binary, {});
  Json merged = Json::array({Json::object()});
  std::vector<NewPlace> places;
  for (const Json& buffer : array_member(document.json, "buffers")) {
    with_error_context(fmt::format("buffer {}", places.size()), [&] {
      const size_t length = size_member(buffer, "byteLength");
      // meshopt's "fallback" flag is optional. Only a GLB's first buffer has data without a URI.
      const bool is_bare = !places.empty() && requires_meshopt(document.json);
      if ((is_placeholder(buffer) || is_bare) && !buffer.contains("uri")) {
        places.push_back({merged.size(), 0, length});
        merged.push_back(buffer);
        return;
      }
      const Bytes bytes = read_buffer(buffer, folder, glb_chunk);
      if (places.empty() && !is_placeholder(buffer)) merged[0] = buffer;
      document.binary.resize((document.binary.size() + 3) / 4 * 4);
      places.push_back({0, document.binary.size(), length});
      document.binary.insert(document.binary.end(), bytes.begin(), bytes.end());
    });
  }
  merged[0].erase("uri");
  document.json["buffers"] = merged;

  relocate_views(document, places);
}

// The MIME type, or empty if unknown. An image in a buffer must state it; one in a file need not.
std::string media_type_of(const Bytes& image) {
  struct Signature {
    size_t offset;
    std::string_view bytes;
    const char* type;
  };
  constexpr std::array<Signature, 6> kSignatures{{{1, "PNG", "image/png"},
                                                  {0, "\xFF\xD8\xFF", "image/jpeg"},
                                                  {8, "WEBP", "image/webp"},
                                                  {1, "KTX 20", "image/ktx2"},
                                                  {4, "ftypavif", "image/avif"},
                                                  {0, "DDS ", "image/vnd-ms.dds"}}};
  std::string head(16, '\0');
  std::copy_n(image.begin(), std::min(image.size(), head.size()), head.begin());
  for (const auto& [offset, bytes, type] : kSignatures) {
    if (head.compare(offset, bytes.size(), bytes) == 0) return type;
  }
  return "";
}

void embed_image(Document& document, size_t index, const AssetFolder& folder,
                 std::vector<std::string>& notes) {
  Json& image = document.json["images"][index];
  if (!image.contains("uri")) return;
  const auto uri = text_member(image, "uri");
  const Path path = is_data_uri(uri) ? "its data" : resolve(uri, folder);
  try {
    Bytes bytes = is_data_uri(uri) ? decode_data_uri(uri) : read_embeddable_file(path);
    with_error_context(path.string(), [&] { set_image_bytes(document, index, std::move(bytes)); });
  } catch (const BadInput& problem) {
    notes.push_back(fmt::format("image {} stays outside the outputs: {}", index, problem.what()));
  }
}

}  // namespace

Bytes read_embeddable_file(const Path& path) {
  std::error_code problem;
  const size_t size = std::filesystem::file_size(path, problem);
  if (!problem) with_error_context(path.string(), [&] { require_embeddable(size); });
  return read_file(path);
}

void embed_resources(Document& document, const AssetFolder& folder,
                     std::vector<std::string>& notes) {
  merge_buffers(document, folder);
  for (size_t i = 0; i < array_member(document.json, "images").size(); ++i) {
    with_error_context(fmt::format("image {}", i),
                       [&] { embed_image(document, i, folder, notes); });
  }
}

void check_buffer_views(Document& document) {
  std::vector<NewPlace> places;
  for (const Json& buffer : array_member(document.json, "buffers")) {
    places.push_back({places.size(), 0,
                      places.empty() ? document.binary.size() : size_member(buffer, "byteLength")});
  }
  relocate_views(document, places);
}

void set_image_bytes(Document& document, size_t index, Bytes bytes) {
  if (media_type_of(bytes).empty()) bytes = encode_png(decode_picture(bytes));
  const size_t view = document.add_view(std::as_bytes(std::span(bytes)));
  Json& image = document.json["images"][index];
  image.update({{"mimeType", media_type_of(bytes)}, {"bufferView", view}});
  image.erase("uri");
}

std::string uri_of_file(const std::string& name) {
  return GlibMemory<char>(g_uri_escape_string(name.c_str(), "/", FALSE), g_free).get();
}

}  // namespace vbake::gltf

namespace vbake {

Bytes glb_to_text(const Bytes& glb) {
  gltf::Document document = gltf::parse_document(glb);
  document.json["buffers"][0]["uri"] = "data:application/octet-stream;base64," +
                                       to_base64(std::as_bytes(std::span(document.binary)));
  const std::string text = document.json.dump(1) + '\n';
  return {text.begin(), text.end()};
}

}  // namespace vbake
