#include "io/gltf/pose.h"

#include "io/gltf/animation.h"
#include "io/gltf/gltf.h"
#include "io/gltf/materials.h"
#include "io/gltf/nodes.h"

namespace vbake::gltf {
namespace {

// A node that is animated may have no matrix. Returns nullopt if `matrix` shears.
std::optional<Placement> decompose(const glm::dmat4& matrix) {
  constexpr double kMaxShear = 1e-5;
  Placement placement{.translation = matrix[3]};
  glm::dmat3 turn(matrix);
  for (int axis = 0; axis < 3; ++axis) {
    const bool mirrors = axis == 0 && glm::determinant(turn) < 0;
    turn[axis] /= placement.scale[axis] = glm::length(turn[axis]) * (mirrors ? -1 : 1);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(glm::dot(turn[axis], turn[(axis + 1) % 3])) < kMaxShear)) return {};
  }
  placement.rotation = glm::normalize(glm::quat_cast(turn));
  return placement;
}

}  // namespace

void make_default_state(Document& document, const AssetState& state) {
  Json& json = document.json;
  if (state.is_animated()) json["nodes"] = animate_nodes(document, state);
  for (const NodeTree::Visit& visit : read_node_tree(document, state).visits) {
    if (!visit.posed) continue;
    const std::optional<Placement> placement = decompose(*visit.posed);
    if (!placement)
      reject("--posed cannot store the pose of \"{}\": a node above it is scaled unevenly",
             visit.path);
    json["nodes"][visit.node].erase("matrix");
    json["nodes"][visit.node].update(placement->to_json());
  }
  if (!state.scene.empty()) json["scene"] = choose(json["scenes"], state.scene, "scene");
  if (const std::optional<size_t> variant = choose_variant(json, state.variant))
    make_default_variant(json, *variant);
}

}  // namespace vbake::gltf

namespace vbake {

void require_storable_pose(const Asset& asset) {
  gltf::Document document = gltf::parse_document(asset.glb);
  gltf::make_default_state(document, asset.state);
}

}  // namespace vbake
