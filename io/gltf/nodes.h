#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "io/asset.h"
#include "io/gltf/accessors.h"

namespace vbake::gltf {

inline constexpr int kMaxNodeDepth = 1000;

struct Placement {
  glm::dvec3 translation{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};

  glm::dmat4 matrix() const;
  Json to_json() const;  // as the members of a node
};

struct NodeTree {
  struct Visit {
    uint32_t node = 0;
    std::string path;
    uint32_t levels = kAllLevels;
    // `is_hidden` and `is_animated` are inherited by a node's descendants.
    bool is_hidden = false;
    bool is_animated = false;           // by any animation, chosen or not
    std::optional<glm::dmat4> posed{};  // its matrix within its parent, if a pose has moved it
  };

  // World matrices of all nodes, since a skin's joints need not be in the scene.
  std::vector<glm::dmat4> world;
  std::vector<Visit> visits;  // the scene's nodes and their lower levels of detail, depth first
};

NodeTree read_node_tree(const Document& document, const AssetState& state);

// A node's EXT_mesh_gpu_instancing transforms, relative to the node; empty if it has none.
std::vector<Placement> read_instances(Accessors& accessors, const Json& node);

}  // namespace vbake::gltf
