// Edits the source's JSON and appends to its buffer, so that whatever is not understood survives.
#include <set>

#include "io/gltf/gltf.h"
#include "io/gltf/nodes.h"
#include "io/gltf/primitive.h"
#include "io/gltf/prune.h"
#include "io/gltf/refine_primitive.h"
#include "io/gltf/unbake.h"

namespace vbake::gltf {
namespace {

Json make_instance_node(const Json& parent, const Placement& placement) {
  const auto& [t, r, s] = placement;
  Json child = {{"translation", {t.x, t.y, t.z}},
                {"rotation", {r.x, r.y, r.z, r.w}},
                {"scale", {s.x, s.y, s.z}}};
  for (const char* key : {"mesh", "weights", "skin"}) {
    if (parent.contains(key)) child[key] = parent[key];
  }
  return child;
}

// Morph weights are animated on the node that has the mesh.
void move_weight_channels(Json& json, size_t from, const std::vector<size_t>& to) {
  for (size_t a = 0; a < array_member(json, "animations").size(); ++a) {
    Json channels = Json::array();
    for (Json channel : array_member(json["animations"][a], "channels")) {
      const Json& target = object_member(channel, "target");
      if (target.value("path", "") != "weights" || target.value("node", Json()) != from) {
        channels.push_back(channel);
        continue;
      }
      for (const size_t node : to) {
        channel["target"]["node"] = node;
        channels.push_back(channel);
      }
    }
    json["animations"][a]["channels"] = channels;
  }
}

// GPU instances share their vertices, so each becomes a child node. Returns those nodes.
std::vector<size_t> expand_instances(Json& json, size_t index,
                                     const std::vector<Placement>& instances) {
  Json parent = json["nodes"][index];
  std::vector<size_t> children;
  for (const Placement& instance : instances) {
    children.push_back(json["nodes"].size());
    json["nodes"].push_back(make_instance_node(parent, instance));
    parent["children"].push_back(children.back());
  }
  for (const char* key : {"mesh", "weights", "skin"}) parent.erase(key);
  parent["extensions"].erase(kInstancing);
  erase_if_empty(parent, "extensions");
  json["nodes"][index] = std::move(parent);
  move_weight_channels(json, index, children);
  return children;
}

void undeclare_unused_instancing(Json& json) {
  for (const Json& node : json["nodes"]) {
    if (find_extension(node, kInstancing) != nullptr) return;
  }
  undeclare_extension(json, kInstancing);
}

// The node that draws each part, once instances are nodes.
std::vector<size_t> find_part_nodes(Document& document, const Scene& scene) {
  Accessors accessors(document);
  std::map<size_t, std::vector<size_t>> instance_nodes;
  std::vector<size_t> nodes;
  for (const Part& part : scene.parts) {
    if (!instance_nodes.contains(part.node)) {
      const auto instances = read_instances(accessors, document.json["nodes"][part.node]);
      instance_nodes[part.node] = instances.empty()
                                      ? std::vector<size_t>{part.node}
                                      : expand_instances(document.json, part.node, instances);
    }
    nodes.push_back(instance_nodes[part.node].at(part.instance));
  }
  undeclare_unused_instancing(document.json);
  return nodes;
}

void unshare_meshes(Json& json, const std::vector<size_t>& nodes) {
  std::map<size_t, size_t> users;
  for (const Json& node : json["nodes"]) {
    if (node.contains("mesh")) ++users[size_member(node, "mesh")];
  }
  for (const size_t index : std::set<size_t>(nodes.begin(), nodes.end())) {
    Json& node = json["nodes"][index];
    const size_t mesh = size_member(node, "mesh");
    if (--users[mesh] == 0) continue;
    node["mesh"] = json["meshes"].size();
    json["meshes"].push_back(Json(json["meshes"][mesh]));
  }
}

// Extras may be any JSON value. A non-object is kept as "original" inside a new object.
Json& extras_of(Json& owner) {
  Json& extras = owner["extras"];
  if (!extras.is_null() && !extras.is_object()) extras = {{"original", extras}};
  return extras;
}

size_t add_encoded(Document& document, std::span<const float> values, size_t width,
                   Encoding encoding) {
  if (encoding == Encoding::kFloat) return document.add_float_accessor(values, width);
  const Json layout = {{"componentType", encoding == Encoding::kSigned16 ? 5122 : 5123},
                       {"normalized", true}};
  return add_vertex_accessor(document, layout, values, width);
}

void attach(Document& document, Json& primitive, const Part& part,
            const VertexAttribute& attribute) {
  const auto& [name, width, values, encoding] = attribute;
  const auto own =
      std::span(values).subspan(part.vertices.first * width, part.vertices.count * width);
  rename_attribute(primitive, name, kKeptPrefix + name);
  primitive["attributes"][name] = add_encoded(document, own, width, encoding);
  document.json["bufferViews"].back()["name"] = kBakedKey;

  extras_of(primitive)[kBakedKey].push_back(name);
}

// Adds zeroed UV sets below `name` where a part lacks them: TEXCOORD numbers may have no gap.
void fill_uv_gap(Document& document, Json& primitive, const Part& part, const std::string& name) {
  const std::string prefix = "TEXCOORD_";
  if (!name.starts_with(prefix)) return;
  Part alone;
  alone.vertices.count = part.vertices.count;
  for (size_t set = 0; prefix + std::to_string(set) != name; ++set) {
    if (primitive["attributes"].contains(prefix + std::to_string(set))) continue;
    attach(document, primitive, alone,
           {prefix + std::to_string(set), 2, std::vector<float>(size_t{2} * part.vertices.count)});
  }
}

}  // namespace
}  // namespace vbake::gltf

namespace vbake {

Bytes add_attributes(const Asset& asset, const AttributeSet& added) {
  return with_error_context("the source glTF", [&] {
    gltf::Document document = gltf::parse_document(asset.glb);
    const std::vector<size_t> nodes = gltf::find_part_nodes(document, asset.scene);
    gltf::unshare_meshes(document.json, nodes);
    const auto primitive_of = [&](size_t p) -> gltf::Json& {
      const size_t mesh = gltf::size_member(document.json["nodes"][nodes[p]], "mesh");
      return document.json["meshes"][mesh]["primitives"][asset.scene.parts[p].primitive];
    };
    if (!asset.scene.new_vertices.empty()) {
      const gltf::Document source = gltf::parse_document(asset.glb);
      gltf::Accessors accessors(source);
      for (size_t p = 0; p < nodes.size(); ++p) {
        if (const Part& part = asset.scene.parts[p]; part.new_vertices > 0)
          gltf::refine_primitive(source, accessors, asset.scene, part, document, primitive_of(p));
      }
      gltf::undeclare_unused_draco(document.json);
      gltf::prune_unused_data(document);
    }
    for (size_t p = 0; p < nodes.size(); ++p) {
      for (const VertexAttribute& attribute : added.attributes) {
        gltf::fill_uv_gap(document, primitive_of(p), asset.scene.parts[p], attribute.name);
        gltf::attach(document, primitive_of(p), asset.scene.parts[p], attribute);
      }
    }
    gltf::extras_of(document.json["asset"])[gltf::kBakedKey] = gltf::Json::parse(added.description);
    return gltf::write_glb(std::move(document));
  });
}

}  // namespace vbake
