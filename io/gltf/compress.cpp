#include "io/gltf/compress.h"

#include <meshoptimizer.h>

#include <cstring>

#include "io/gltf/primitive.h"
#include "io/gltf/prune.h"

namespace vbake::gltf {
namespace {

// How a buffer view is encoded. Any view can be taken for ATTRIBUTES of 4 bytes.
struct ViewCoding {
  std::string mode = "ATTRIBUTES";
  size_t stride = 4;

  bool operator==(const ViewCoding&) const = default;
};

ViewCoding coding_of_indices(const Json& accessor, const Json& primitive) {
  const size_t size = size_of_component(accessor);
  if (size == 1) return {};
  // TRIANGLES may begin each triangle at another of its corners.
  const bool is_list = size_member(primitive, "mode", 4) == 4 &&
                       size_member(accessor, "byteOffset", 0) % (3 * size) == 0;
  return {is_list ? "TRIANGLES" : "INDICES", size};
}

std::map<size_t, ViewCoding> choose_codings(Document& document) {
  std::map<size_t, ViewCoding> codings;
  const auto choose_for = [&](const Json& accessor, const ViewCoding& coding) {
    if (!accessor.contains("bufferView")) return;
    const auto [place, is_new] = codings.try_emplace(size_member(accessor, "bufferView"), coding);
    if (!is_new && place->second != coding) place->second = {};
  };
  const auto add_attributes = [&](const Json& attributes) {
    for (const Json& index : attributes) {
      const Json& accessor = document.element("accessors", index);
      if (!accessor.contains("bufferView")) continue;
      const size_t stride =
          size_member(document.element("bufferViews", accessor["bufferView"]), "byteStride",
                      width_of_accessor(accessor) * size_of_component(accessor));
      if (stride > 0 && stride % 4 == 0 && stride <= 256) choose_for(accessor, {.stride = stride});
    }
  };
  for (const Json* primitive : list_primitives(document.json)) {
    add_attributes(object_member(*primitive, "attributes"));
    for (const Json& target : array_member(*primitive, "targets")) add_attributes(target);
    if (!primitive->contains("indices")) continue;
    const Json& accessor = document.element("accessors", primitive->at("indices"));
    choose_for(accessor, coding_of_indices(accessor, *primitive));
  }
  return codings;
}

Bytes encode_view(const Bytes& bytes, const ViewCoding& coding) {
  const size_t count = bytes.size() / coding.stride;
  Bytes stored;
  if (coding.mode == "ATTRIBUTES") {
    stored.resize(meshopt_encodeVertexBufferBound(count, coding.stride));
    stored.resize(meshopt_encodeVertexBuffer(stored.data(), stored.size(), bytes.data(), count,
                                             coding.stride));
    return stored;
  }
  std::vector<uint32_t> indices(count);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(&indices[i], &bytes[i * coding.stride], coding.stride);
  stored.resize(std::max(meshopt_encodeIndexSequenceBound(count, UINT32_MAX),
                         meshopt_encodeIndexBufferBound(count / 3 * 3, UINT32_MAX)));
  stored.resize(
      coding.mode == "TRIANGLES"
          ? meshopt_encodeIndexBuffer(stored.data(), stored.size(), indices.data(), count)
          : meshopt_encodeIndexSequence(stored.data(), stored.size(), indices.data(), count));
  return stored;
}

}  // namespace

void compress_with_meshopt(Document& document) {
  // The versions that the extension specifies.
  meshopt_encodeVertexVersion(0);
  meshopt_encodeIndexVersion(1);
  size_t decoded_bytes = 0;
  for (auto [index, coding] : choose_codings(document)) {
    const std::span plain = Accessors(document).view_bytes(index);
    Json& view = document.json["bufferViews"][index];
    if (size_member(view, "byteStride", coding.stride) != coding.stride) continue;
    const size_t unit = coding.stride * (coding.mode == "TRIANGLES" ? 3 : 1);
    Bytes bytes(plain.begin(), plain.end());
    bytes.resize((bytes.size() + unit - 1) / unit * unit);
    const Bytes stored = encode_view(bytes, coding);
    add_extension(document.json, view, kMeshopt,
                  {{"buffer", 0},
                   {"byteOffset", document.append(std::as_bytes(std::span(stored)))},
                   {"byteLength", stored.size()},
                   {"byteStride", coding.stride},
                   {"count", bytes.size() / coding.stride},
                   {"mode", coding.mode}});
    view.update({{"buffer", 1}, {"byteOffset", decoded_bytes}, {"byteLength", bytes.size()}});
    decoded_bytes += (bytes.size() + 3) / 4 * 4;
  }
  if (decoded_bytes == 0) return;
  Json placeholder = {{"byteLength", decoded_bytes}};
  add_extension(document.json, placeholder, kMeshopt, {{"fallback", true}});
  document.json["buffers"][1] = placeholder;
  document.json["extensionsRequired"].push_back(kMeshopt);
  repack_binary(document);
}

}  // namespace vbake::gltf
