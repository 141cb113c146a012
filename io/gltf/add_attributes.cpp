// Edits the source's JSON and appends to its buffer, so that whatever is not understood survives.
#include <set>

#include "io/gltf/compress.h"
#include "io/gltf/decompress.h"
#include "io/gltf/gltf.h"
#include "io/gltf/limits.h"
#include "io/gltf/occlusion_ramp.h"
#include "io/gltf/pose.h"
#include "io/gltf/primitive.h"
#include "io/gltf/prune.h"
#include "io/gltf/refine_primitive.h"
#include "io/gltf/unbake.h"

namespace vbake::gltf {
namespace {

Json make_instance_node(const Json& parent, const Placement& placement) {
  Json child = placement.to_json();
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
      if (text_member(target, "path", "") != "weights" || target.value("node", Json()) != from) {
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
  remove_extension(parent, kInstancing);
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

size_t add_encoded(Document& document, std::span<const float> values, size_t width,
                   Encoding encoding) {
  if (encoding == Encoding::kFloat) return document.add_float_accessor(values, width);
  const Json layout = {{"componentType", encoding == Encoding::kSigned16 ? kSigned16Components
                                                                         : kUnsigned16Components},
                       {"normalized", true}};
  return add_vertex_accessor(document, layout, values, width);
}

void set_baked_attribute(Json& primitive, const std::string& name, size_t accessor) {
  rename_attribute(primitive, name, kKeptPrefix + name);
  primitive["attributes"][name] = accessor;
  extras_of(primitive)[kBakedKey].push_back(name);
}

size_t add_baked_accessor(Document& document, const VertexAttribute& attribute, Range vertices) {
  const auto& [name, width, values, encoding] = attribute;
  const auto own = std::span(values).subspan(vertices.first * width, vertices.count * width);
  const size_t accessor = add_encoded(document, own, width, encoding);
  document.json["bufferViews"].back()["name"] = kBakedKey;
  return accessor;
}

// The UV sets below the attribute `name` that the primitive lacks: their numbers may have no gap.
std::vector<std::string> find_uv_gap(const Json& primitive, const std::string& name) {
  std::vector<std::string> gap;
  for (size_t set = 0; name.starts_with("TEXCOORD_") && name_of_uv_set(set) != name; ++set) {
    if (!primitive.at("attributes").contains(name_of_uv_set(set)))
      gap.push_back(name_of_uv_set(set));
  }
  return gap;
}

void attach(Document& document, Json& primitive, Range vertices, const VertexAttribute& attribute,
            bool pads_with_zeros) {
  std::vector<std::string> names = find_uv_gap(primitive, attribute.name);
  if (pads_with_zeros) {
    for (const std::string& name : std::exchange(names, {})) {
      const VertexAttribute zeros{name, 2, std::vector<float>(size_t{2} * vertices.count)};
      set_baked_attribute(primitive, name,
                          add_baked_accessor(document, zeros, {0, vertices.count}));
    }
  }
  names.push_back(attribute.name);
  const size_t accessor = add_baked_accessor(document, attribute, vertices);
  for (const std::string& name : names) set_baked_attribute(primitive, name, accessor);
}

// For a primitive that was not baked, but whose material has the occlusion ramp.
void attach_no_occlusion(Document& document, Json& primitive, size_t uv_set) {
  const Json& attributes = object_member(primitive, "attributes");
  if (attributes.empty()) return;
  const size_t count = size_member(document.element("accessors", attributes.front()), "count");
  if (count > kMaxElements) reject("a primitive's count of {} is past the limit", count);
  attach(document, primitive, {0, static_cast<uint32_t>(count)},
         {name_of_uv_set(uv_set), 2, std::vector<float>(2 * count, ramp_coordinate(1)),
          Encoding::kUnsigned16},
         false);
}

// Returns the primitive of each part, which no other part shares.
std::vector<Json*> find_part_primitives(Document& document, const Scene& scene) {
  const std::vector<size_t> nodes = find_part_nodes(document, scene);
  unshare_meshes(document.json, nodes);
  std::vector<Json*> primitives;
  for (size_t p = 0; p < nodes.size(); ++p) {
    const size_t mesh = size_member(document.json["nodes"][nodes[p]], "mesh");
    primitives.push_back(&document.json["meshes"][mesh]["primitives"][scene.parts[p].primitive]);
  }
  return primitives;
}

void rewrite_geometry(Document& document, const Asset& asset, std::span<Json* const> primitives,
                      const SourceChanges& changes) {
  const bool is_refined = !asset.scene.new_vertices.empty();
  if (is_refined) {
    const Document source = parse_document(asset.glb);
    Accessors accessors(source);
    for (size_t p = 0; p < primitives.size(); ++p) {
      if (const Part& part = asset.scene.parts[p]; part.new_vertices > 0)
        refine_primitive(source, accessors, asset.scene, part, document, *primitives[p]);
    }
  }
  const auto uses = [&](const char* name) { return declares_extension(document.json, name); };
  const bool has_draco = uses(kDraco);
  const bool has_meshopt = (changes.decodes_meshopt || changes.encodes_meshopt) &&
                           std::ranges::any_of(kMeshoptNames, uses);
  const bool is_quantized = changes.dequantizes && uses(kQuantization);
  if (has_draco) decompress_draco(document);
  if (has_meshopt) decompress_meshopt(document);
  if (is_quantized) dequantize(document);
  if (is_refined || has_draco || has_meshopt || is_quantized) prune_unused_data(document);
}

}  // namespace
}  // namespace vbake::gltf

namespace vbake {

std::string name_of_uv_set(size_t set) { return fmt::format("TEXCOORD_{}", set); }

Bytes add_attributes(const Asset& asset, const AttributeSet& added, const SourceChanges& changes) {
  return with_error_context("the source glTF", [&] {
    gltf::Document document = gltf::parse_document(asset.glb);
    if (changes.posed) gltf::make_default_state(document, asset.state);
    const std::vector<gltf::Json*> primitives = gltf::find_part_primitives(document, asset.scene);
    gltf::rewrite_geometry(document, asset, primitives, changes);
    if (added.occlusion_set) {
      for (gltf::Json* other : gltf::add_occlusion_ramp(
               document, {primitives.begin(), primitives.end()}, *added.occlusion_set))
        gltf::attach_no_occlusion(document, *other, *added.occlusion_set);
    }
    for (size_t p = 0; p < primitives.size(); ++p) {
      for (const VertexAttribute& attribute : added.attributes)
        gltf::attach(document, *primitives[p], asset.scene.parts[p].vertices, attribute,
                     added.pads_with_zeros);
    }
    if (changes.encodes_meshopt) gltf::compress_with_meshopt(document);
    gltf::extras_of(document.json["asset"])[gltf::kBakedKey] = gltf::Json::parse(added.description);
    return gltf::write_glb(std::move(document));
  });
}

}  // namespace vbake
