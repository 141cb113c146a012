#include "io/gltf/nodes.h"

#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "io/glob.h"
#include "io/gltf/limits.h"

namespace vbake::gltf {
namespace {

constexpr uint32_t kNoParent = UINT32_MAX;

// glTF has w last, and GLM's constructor has it first.
template <class T>
glm::dquat make_rotation(const T* xyzw) {
  return glm::normalize(glm::dquat(xyzw[3], xyzw[0], xyzw[1], xyzw[2]));
}

template <class T>
glm::dvec3 make_vector(const T* xyz) {
  return {xyz[0], xyz[1], xyz[2]};
}

glm::dmat4 local_matrix(const Json& node) {
  if (const auto m = numbers_member(node, "matrix", 16); !m.empty())
    return glm::make_mat4(m.data());
  Placement placement;
  if (const auto t = numbers_member(node, "translation", 3); !t.empty()) {
    placement.translation = make_vector(t.data());
  }
  if (const auto r = numbers_member(node, "rotation", 4); !r.empty()) {
    placement.rotation = make_rotation(r.data());
  }
  if (const auto s = numbers_member(node, "scale", 3); !s.empty()) {
    placement.scale = make_vector(s.data());
  }
  return placement.matrix();
}

class TreeReader {
 public:
  TreeReader(const Document& document, const AssetState& state)
      : document_(document),
        state_(state),
        nodes_(array_member(document.json, "nodes")),
        children_(nodes_.size()),
        parents_(nodes_.size(), kNoParent),
        placed_(nodes_.size()),
        visited_(nodes_.size()),
        used_poses_(state.poses.size()) {}

  NodeTree read() {
    link_nodes();
    find_animated_nodes();
    tree_.world.resize(nodes_.size());
    std::vector<uint32_t> roots;
    for (uint32_t n = 0; n < nodes_.size(); ++n) {
      if (parents_[n] == kNoParent) roots.push_back(n);
    }
    for (const uint32_t root : roots) place(root, glm::dmat4(1), 1);
    // With one parent each, only the nodes in or below a cycle are not below a root.
    const auto lost = std::find(placed_.begin(), placed_.end(), false);
    if (lost != placed_.end())
      reject("node {} is in or below a cycle of nodes", lost - placed_.begin());

    const bool has_scenes = !array_member(document_.json, "scenes").empty();
    visit(has_scenes || !state_.scene.empty() ? read_scene_roots() : roots,
          {kNoParent, "", kAllLevels}, 1);
    for (size_t p = 0; p < used_poses_.size(); ++p) {
      if (!used_poses_[p]) reject("no node matches the pose of \"{}\"", state_.poses[p].path);
    }
    return std::move(tree_);
  }

 private:
  std::vector<uint32_t> read_node_list(const Json& owner, const char* key) const {
    std::vector<uint32_t> list;
    for (const Json& index : array_member(owner, key)) {
      document_.element("nodes", index);
      list.push_back(index.get<uint32_t>());
    }
    return list;
  }

  void link_nodes() {
    for (uint32_t n = 0; n < nodes_.size(); ++n) {
      children_[n] = with_error_context(fmt::format("node {}", n),
                                        [&] { return read_node_list(nodes_[n], "children"); });
      for (const uint32_t child : children_[n]) {
        if (parents_[child] != kNoParent) {
          reject(
              "node {} is a child of both node {} and node {}: nodes must form a tree, with no "
              "cycle",
              child, parents_[child], n);
        }
        parents_[child] = n;
      }
    }
  }

  void find_animated_nodes() {
    const std::string_view prefix = "/nodes/";
    for (const Json& animation : array_member(document_.json, "animations")) {
      for (const Json& channel : array_member(animation, "channels")) {
        const Json& target = object_member(channel, "target");
        const std::string pointer =
            text_member(extension_or_empty(target, "KHR_animation_pointer"), "pointer", "");
        if (target.contains("node")) animated_.insert(size_member(target, "node"));
        if (pointer.starts_with(prefix))
          animated_.insert(std::strtoull(&pointer[prefix.size()], nullptr, 10));
      }
    }
  }

  void place(uint32_t n, const glm::dmat4& parent, int depth) {
    if (depth > kMaxNodeDepth) reject("nodes are nested more than {} deep", kMaxNodeDepth);
    tree_.world[n] = parent * with_error_context(fmt::format("node {}", n),
                                                 [&] { return local_matrix(nodes_[n]); });
    placed_[n] = true;
    for (const uint32_t child : children_[n]) place(child, tree_.world[n], depth + 1);
  }

  std::vector<uint32_t> read_scene_roots() const {
    const size_t chosen = state_.scene.empty() ? size_member(document_.json, "scene", 0)
                                               : choose(array_member(document_.json, "scenes"),
                                                        state_.scene, "scene");
    const Json& scene = document_.element("scenes", chosen);
    std::vector<uint32_t> roots = read_node_list(scene, "nodes");
    std::vector<bool> listed(nodes_.size());
    for (const uint32_t root : roots) {
      if (listed[root] || parents_[root] != kNoParent) {
        reject("the scene lists node {} twice, or as a root when it has a parent", root);
      }
      listed[root] = true;
    }
    return roots;
  }

  // MSFT_lod's nodes become siblings of the node they replace. The last serves all further levels.
  std::vector<NodeTree::Visit> add_lower_levels(const std::vector<uint32_t>& listed,
                                                uint32_t levels) {
    std::map<uint32_t, std::vector<uint32_t>> lower;
    std::set<uint32_t> replacing;
    for (const uint32_t n : listed) {
      lower[n] = read_node_list(extension_or_empty(nodes_[n], "MSFT_lod"), "ids");
      if (lower[n].size() >= kLevels)
        reject("node {} has more than {} levels of detail", n, kLevels);
      replacing.insert(lower[n].begin(), lower[n].end());
    }
    std::vector<NodeTree::Visit> siblings;
    for (const uint32_t n : listed) {
      if (replacing.contains(n)) continue;
      for (size_t level = 0; level <= lower[n].size(); ++level) {
        const uint32_t node = level == 0 ? n : lower[n][level - 1];
        if (visited_[node]) reject("MSFT_lod puts node {} in the scene twice", node);
        visited_[node] = true;
        const uint32_t own = (level == lower[n].size() ? kAllLevels : 1U) << level;
        if ((own & levels) != 0) siblings.push_back({node, "", own & levels});
      }
    }
    return siblings;
  }

  glm::dmat4 apply_poses(const std::string& path, glm::dmat4 world) {
    const glm::dmat4 identity(1);
    for (size_t p = 0; p < state_.poses.size(); ++p) {
      const Pose& pose = state_.poses[p];
      // A descendant of a matching node has already moved with that node.
      const size_t slash = path.rfind('/');
      if (!matches_node(pose.path, path) ||
          (slash != std::string::npos && matches_node_or_above(pose.path, path.substr(0, slash)))) {
        continue;
      }
      used_poses_[p] = true;
      const glm::dvec3 pivot = pose.pivot.value_or(world[3]);
      world = glm::translate(identity, pivot + pose.translation) *
              glm::rotate(identity, glm::radians(pose.degrees), pose.axis) *
              glm::translate(identity, -pivot) * world;
    }
    return world;
  }

  // Siblings that share a name, or have none, are numbered among themselves, so that adding
  // some other node does not change their paths.
  void visit(const std::vector<uint32_t>& listed, const NodeTree::Visit& parent, int depth) {
    if (depth > kMaxNodeDepth + 1) reject("nodes are nested more than {} deep", kMaxNodeDepth);
    const bool top = parent.node == kNoParent;
    std::vector<NodeTree::Visit> siblings = add_lower_levels(listed, parent.levels);
    std::map<std::string, int> uses;
    std::map<std::string, int> met;
    for (const NodeTree::Visit& sibling : siblings) ++uses[name_of(nodes_[sibling.node])];
    for (NodeTree::Visit own : siblings) {
      const std::string name = name_of(nodes_[own.node]);
      own.path = top ? name : parent.path + "/" + name;
      if (name.empty() || uses[name] > 1) own.path += fmt::format("#{}", met[name]++);
      if ((path_bytes_ += own.path.size()) > kMaxNameBytes)
        reject("its nodes' paths are past the limit of {} bytes", kMaxNameBytes);
      own.is_hidden = parent.is_hidden ||
                      !flag_member(extension_or_empty(nodes_[own.node], "KHR_node_visibility"),
                                   "visible", true);
      own.is_animated = parent.is_animated || animated_.contains(own.node);
      const glm::dmat4 above = top ? glm::dmat4(1) : tree_.world[parent.node];
      const glm::dmat4 at_rest = above * local_matrix(nodes_[own.node]);
      tree_.world[own.node] = apply_poses(own.path, at_rest);
      if (!state_.poses.empty() && tree_.world[own.node] != at_rest)
        own.posed = glm::inverse(above) * tree_.world[own.node];
      tree_.visits.push_back(own);
      visit(children_[own.node], own, depth + 1);
    }
  }

  const Document& document_;
  const AssetState& state_;
  const Json& nodes_;
  std::vector<std::vector<uint32_t>> children_;
  std::vector<uint32_t> parents_;
  std::vector<bool> placed_;
  std::vector<bool> visited_;
  std::vector<bool> used_poses_;
  std::set<size_t> animated_;
  size_t path_bytes_ = 0;
  NodeTree tree_;
};

}  // namespace

glm::dmat4 Placement::matrix() const {
  const glm::dmat4 identity(1);
  return glm::translate(identity, translation) * glm::mat4_cast(rotation) *
         glm::scale(identity, scale);
}

Json Placement::to_json() const {
  return {{"translation", {translation.x, translation.y, translation.z}},
          {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}},
          {"scale", {scale.x, scale.y, scale.z}}};
}

NodeTree read_node_tree(const Document& document, const AssetState& state) {
  return TreeReader(document, state).read();
}

std::vector<Placement> read_instances(Accessors& accessors, const Json& node) {
  std::vector<Placement> instances;
  const Json* extension = find_extension(node, kInstancing);
  if (extension == nullptr) return instances;
  const Json& attributes = object_member(*extension, "attributes");
  const auto read = [&](const char* name, size_t width, const auto& assign) {
    if (!attributes.contains(name)) return;
    const std::vector<float> values = accessors.read_floats(attributes.at(name), width);
    if (instances.empty()) instances.resize(values.size() / width);
    if (values.size() != instances.size() * width) {
      reject("{} has {} values for {} instances", name, values.size() / width, instances.size());
    }
    for (size_t i = 0; i < instances.size(); ++i) assign(instances[i], &values[i * width]);
  };
  read("TRANSLATION", 3, [](Placement& p, const float* v) { p.translation = make_vector(v); });
  read("ROTATION", 4, [](Placement& p, const float* v) { p.rotation = make_rotation(v); });
  read("SCALE", 3, [](Placement& p, const float* v) { p.scale = make_vector(v); });
  return instances;
}

}  // namespace vbake::gltf
