#include "io/gltf/decompress.h"

#include <set>

#include "io/gltf/primitive.h"

namespace vbake::gltf {
namespace {

// Quantising leaves these a little off the unit length, sign and sum that plain glTF requires.
void restore_unit_values(const std::string& name, bool has_more_weights, size_t width,
                         std::vector<float>& values) {
  const bool is_direction = (name == "NORMAL" || name == "TANGENT") && width >= 3;
  if (!is_direction && (name != "WEIGHTS_0" || has_more_weights)) return;
  for (size_t first = 0; first < values.size(); first += width) {
    const auto own = std::span(values).subspan(first, is_direction ? 3 : width);
    float sum = 0;
    for (const float value : own) sum += is_direction ? value * value : value;
    if (is_direction && sum == 0) sum = own[1] = 1;
    for (float& value : own) value /= is_direction ? std::sqrt(sum) : (sum > 0 ? sum : 1);
    if (is_direction && width == 4) values[first + 3] = values[first + 3] < 0 ? -1 : 1;
  }
}

// Moves the newest accessor to `index`, where all that refer to the old one find it.
void replace_by_newest(Json& json, const Json& index) {
  Json& accessors = json["accessors"];
  accessors[as_size(index, "an accessor")] = accessors.back();
  accessors.erase(accessors.size() - 1);
}

void rewrite_attribute(Document& document, const Json& attributes, const std::string& name,
                       const Json& layout, size_t width, std::vector<float> values,
                       bool is_morph_target = false) {
  if (!is_morph_target && size_member(layout, "componentType") == kFloatComponents)
    restore_unit_values(name, attributes.contains("WEIGHTS_1"), width, values);
  add_vertex_accessor(document, layout, values, width, name == "POSITION");
  replace_by_newest(document.json, attributes.at(name));
}

bool needs_quantization(const std::string& name, const Json& accessor, bool is_morph_target) {
  const size_t type = size_member(accessor, "componentType");
  if (type == kFloatComponents) return false;
  if (!name.starts_with("TEXCOORD_"))
    return name == "POSITION" || name == "NORMAL" || name == "TANGENT";
  return !flag_member(accessor, "normalized", false) ||
         (!is_morph_target && type != kUnsigned8Components && type != kUnsigned16Components);
}

}  // namespace

void decompress_draco(Document& document) {
  const Document source = document;
  Accessors accessors(source);
  std::vector<const Json*> nodes;
  for (const Json& node : array_member(source.json, "nodes")) {
    if (node.contains("mesh")) nodes.push_back(&node);
  }
  accessors.decode_draco_meshes(nodes);
  std::set<Json> done;
  for (Json* primitive : list_primitives(document.json)) {
    const Json* draco = find_extension(*primitive, kDraco);
    if (draco == nullptr) continue;
    const Json& attributes = primitive->at("attributes");
    for (const auto& [name, id] : draco->at("attributes").items()) {
      if (!attributes.contains(name) || !done.insert(attributes[name]).second) continue;
      const Json& layout = source.element("accessors", attributes[name]);
      const size_t width = width_of_accessor(layout);
      rewrite_attribute(document, attributes, name, layout, width,
                        read_attribute(source, accessors, *primitive, name, width));
    }
    const Json indices = primitive->value("indices", Json());
    if (indices.is_null() || done.insert(indices).second) {
      const size_t added = document.add_narrow_index_accessor(
          accessors.draco_mesh(draco->at("bufferView")).read_indices());
      if (indices.is_null()) {
        (*primitive)["indices"] = added;
      } else {
        replace_by_newest(document.json, indices);
      }
    }
    primitive->erase("mode");
    remove_extension(*primitive, kDraco);
  }
  undeclare_extension(document.json, kDraco);
}

void decompress_meshopt(Document& document) {
  for (size_t v = 0; v < array_member(document.json, "bufferViews").size(); ++v) {
    Json& view = document.json["bufferViews"][v];
    const char* extension = find_meshopt_name(view);
    if (extension == nullptr) continue;
    const size_t offset = document.append(std::as_bytes(Accessors(document).view_bytes(v)));
    view.update({{"buffer", 0}, {"byteOffset", offset}});
    remove_extension(view, extension);
  }
  document.json["buffers"] = Json::array({document.json["buffers"][0]});
  for (const char* extension : kMeshoptNames) undeclare_extension(document.json, extension);
}

void dequantize(Document& document) {
  Accessors accessors(document);
  const Json floats = {{"componentType", kFloatComponents}};
  const auto rewrite = [&](const Json& attributes, bool is_morph_target) {
    for (const auto& [name, index] : attributes.items()) {
      const Json& accessor = document.element("accessors", index);
      if (!needs_quantization(name, accessor, is_morph_target)) continue;
      const size_t width = width_of_accessor(accessor);
      rewrite_attribute(document, attributes, name, floats, width,
                        accessors.read_floats(index, width), is_morph_target);
    }
  };
  for (const Json* primitive : list_primitives(document.json)) {
    rewrite(object_member(*primitive, "attributes"), false);
    for (const Json& target : array_member(*primitive, "targets")) rewrite(target, true);
  }
  undeclare_extension(document.json, kQuantization);
}

}  // namespace vbake::gltf
