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
};

struct NodeTree {
  struct Visit {
    uint32_t node = 0;
    std::string path;
    uint32_t levels = kAllLevels;
    bool is_hidden = false;    // these two hold for all below a node too
    bool is_animated = false;  // by any animation, chosen or not
  };

  std::vector<glm::dmat4> world;  // of every node: a skin's joints need not be in the scene
  std::vector<Visit> visits;      // the scene's nodes and their lower levels of detail, depth first
};

NodeTree read_node_tree(const Document& document, const AssetState& state);

// A node's GPU instances, relative to it; empty if it does not use the extension.
std::vector<Placement> read_instances(Accessors& accessors, const Json& node);

}  // namespace vbake::gltf
