#include "io/gltf/skin.h"

#include <glm/gtc/type_ptr.hpp>

namespace vbake::gltf {
namespace {

std::vector<glm::dmat4> read_joint_matrices(const Document& document, Accessors& accessors,
                                            const NodeTree& tree, const Json& skin) {
  std::vector<glm::dmat4> matrices;
  for (const Json& joint : array_member(skin, "joints")) {
    document.element("nodes", joint);
    matrices.push_back(tree.world[joint.get<size_t>()]);
  }
  if (!skin.contains("inverseBindMatrices")) return matrices;
  const std::vector<float> inverses = accessors.read_floats(skin.at("inverseBindMatrices"), 16);
  if (inverses.size() < 16 * matrices.size()) {
    reject("its skin has {} inverse bind matrices for {} joints", inverses.size() / 16,
           matrices.size());
  }
  for (size_t j = 0; j < matrices.size(); ++j) {
    matrices[j] *= glm::dmat4(glm::make_mat4(&inverses[16 * j]));
  }
  return matrices;
}

}  // namespace

std::vector<glm::dmat4> blend_joints(const Document& document, Accessors& accessors,
                                     const NodeTree& tree, const Json& skin,
                                     const Primitive& primitive) {
  const std::vector<glm::dmat4> joints = read_joint_matrices(document, accessors, tree, skin);
  std::vector<glm::dmat4> blends(primitive.vertex_count(), glm::dmat4(0));
  for (size_t v = 0; v < blends.size(); ++v) {
    double total = 0;
    for (const Primitive::Influences& set : primitive.influences) {
      for (size_t i = 4 * v; i < 4 * v + 4; ++i) {
        const double weight = set.weights[i];
        const double joint = set.joints[i];
        if (weight == 0) continue;
        if (!(joint >= 0 && joint < static_cast<double>(joints.size()))) {
          reject("joint {} is out of range: its skin has {}", joint, joints.size());
        }
        blends[v] += joints[static_cast<size_t>(joint)] * weight;
        total += weight;
      }
    }
    // Quantised weights may not sum to 1, which would tear a mesh that is far from the origin.
    blends[v] = total != 0 ? blends[v] / total : glm::dmat4(1);
  }
  return blends;
}

}  // namespace vbake::gltf
