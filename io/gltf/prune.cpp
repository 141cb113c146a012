#include "io/gltf/prune.h"

#include "io/gltf/flatten.h"

namespace vbake::gltf {
namespace {

using References = std::vector<Json*>;

// Calls `use` with each member or element of `owner[key]`, if there is one.
template <class Use>
void for_each_in(Json& owner, const char* key, const Use& use) {
  if (!owner.contains(key)) return;
  for (Json& element : owner[key]) use(element);
}

References find_accessor_references(Json& json) {
  References found;
  const auto add = [&](Json& index) { found.push_back(&index); };
  const auto add_member = [&](Json& owner, const char* key) {
    if (owner.contains(key)) add(owner[key]);
  };
  for_each_in(json, "meshes", [&](Json& mesh) {
    for_each_in(mesh, "primitives", [&](Json& primitive) {
      add_member(primitive, "indices");
      for_each_in(primitive, "attributes", add);
      for_each_in(primitive, "targets",
                  [&](Json& target) { std::for_each(target.begin(), target.end(), add); });
    });
  });
  for_each_in(json, "skins", [&](Json& skin) { add_member(skin, "inverseBindMatrices"); });
  for_each_in(json, "animations", [&](Json& animation) {
    for_each_in(animation, "samplers", [&](Json& sampler) {
      add_member(sampler, "input");
      add_member(sampler, "output");
    });
  });
  for_each_in(json, "nodes", [&](Json& node) {
    if (find_extension(node, kInstancing) != nullptr)
      for_each_in(node["extensions"][kInstancing], "attributes", add);
  });
  return found;
}

void find_view_references(Json& value, References& found) {
  if (!value.is_structured()) return;
  for (const auto& member : value.items()) {
    if (member.key() == "bufferView") found.push_back(&member.value());
    if (member.key() != "extras") find_view_references(member.value(), found);
  }
}

}  // namespace

void repack_binary(Document& document) {
  Bytes packed;
  const auto move_bytes = [&](Json& view) {
    if (size_member(view, "buffer") != 0) return;
    const auto bytes =
        std::span(document.binary)
            .subspan(size_member(view, "byteOffset", 0), size_member(view, "byteLength"));
    packed.resize((packed.size() + 3) / 4 * 4);
    view["byteOffset"] = packed.size();
    packed.insert(packed.end(), bytes.begin(), bytes.end());
  };
  for_each_in(document.json, "bufferViews", [&](Json& view) {
    move_bytes(view);
    if (const char* meshopt = find_meshopt_name(view)) move_bytes(view["extensions"][meshopt]);
  });
  document.binary = std::move(packed);
}

void keep_referenced(Json& json, const char* array, const References& references) {
  std::map<size_t, size_t> renumbered;
  for (const Json* reference : references) renumbered[as_size(*reference, array)];
  Json kept = Json::array();
  for (auto& [before, after] : renumbered) after = push(kept, json.at(array).at(before));
  for (Json* reference : references) *reference = renumbered.at(as_size(*reference, array));
  json[array] = std::move(kept);
}

void prune_unused_data(Document& document) {
  Json& json = document.json;
  if (!std::ranges::all_of(array_member(json, "extensionsUsed"), is_known_extension)) return;
  keep_referenced(json, "accessors", find_accessor_references(json));
  References views;
  find_view_references(json, views);
  keep_referenced(json, "bufferViews", views);
  repack_binary(document);
}

}  // namespace vbake::gltf
