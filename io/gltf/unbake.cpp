#include "io/gltf/unbake.h"

#include <set>

#include "io/gltf/occlusion_ramp.h"
#include "io/gltf/primitive.h"

namespace vbake::gltf {
namespace {

void unbake_primitive(Json& primitive, std::set<size_t>& dropped) {
  if (!primitive.contains("extras") || !primitive["extras"].contains(kBakedKey)) return;
  Json& attributes = primitive["attributes"];
  for (const auto& name : primitive["extras"][kBakedKey].get<std::vector<std::string>>()) {
    if (!attributes.contains(name)) continue;
    dropped.insert(size_member(attributes, name.c_str()));
    attributes.erase(name);
    if (find_extension(primitive, kDraco) != nullptr)
      primitive["extensions"][kDraco]["attributes"].erase(name);
    rename_attribute(primitive, kKeptPrefix + name, name);
  }
  primitive["extras"].erase(kBakedKey);
  if (primitive["extras"].empty()) primitive.erase("extras");
}

// Trims baked data off the buffer's end, but only while the file ends as add_attributes left it:
// another tool may have shared or moved the data.
void trim_dropped_data(Document& document, std::set<size_t> dropped) {
  Json& accessors = document.json["accessors"];
  Json& views = document.json["bufferViews"];
  for (const Json* primitive : list_primitives(document.json)) {
    for (const Json& index : object_member(*primitive, "attributes"))
      dropped.erase(as_size(index, "an attribute"));
  }
  while (!accessors.empty() && !views.empty() && dropped.contains(accessors.size() - 1)) {
    const Json& view = views.back();
    const size_t start = size_member(view, "byteOffset", 0);
    if (accessors.back().value("bufferView", Json()) != views.size() - 1 ||
        text_member(view, "name", "") != kBakedKey || size_member(view, "buffer") != 0 ||
        start + size_member(view, "byteLength") != document.binary.size()) {
      return;
    }
    document.binary.resize(start);
    accessors.erase(accessors.size() - 1);
    views.erase(views.size() - 1);
  }
}

}  // namespace

void rename_attribute(Json& primitive, const std::string& from, const std::string& to) {
  const auto rename = [&](Json& attributes) {
    if (!attributes.contains(from)) return;
    attributes[to] = attributes[from];
    attributes.erase(from);
  };
  rename(primitive["attributes"]);
  if (find_extension(primitive, kDraco) != nullptr)
    rename(primitive["extensions"][kDraco]["attributes"]);
}

void remove_earlier_bake(Document& document) {
  std::set<size_t> dropped;
  for (Json* primitive : list_primitives(document.json)) unbake_primitive(*primitive, dropped);
  remove_occlusion_ramp(document.json);
  if (!dropped.empty()) trim_dropped_data(document, dropped);
}

}  // namespace vbake::gltf
