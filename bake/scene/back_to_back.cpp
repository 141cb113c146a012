#include "bake/scene/back_to_back.h"

#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr float kOppositeCosine = -0.99F;
constexpr ptrdiff_t kMostVerticesAtOnePlace = 1024;  // bounds the search at the hub of a fan

}  // namespace

BackToBackFaces::BackToBackFaces(const Mesh& mesh)
    : opposites_(mesh.vertex_surfaces.size(), VB_NONE) {
  using Placed = std::pair<uint64_t, uint32_t>;
  std::vector<Placed> placed(opposites_.size());
  parallel_for_batched(placed.size(), [&](size_t v) {
    placed[v] = {hash_position(mesh.vertices[v]), static_cast<uint32_t>(v)};
  });
  parallel_sort(placed);
  for (auto first = placed.begin(), end = first; first != placed.end(); first = end) {
    while (end != placed.end() && end->first == first->first) ++end;
    if (end - first > kMostVerticesAtOnePlace) continue;
    for (auto own = first; own != end; ++own) {
      float least = kOppositeCosine;
      for (auto other = first; other != end; ++other) {
        const float cosine = glm::dot(mesh.normal(own->second), mesh.normal(other->second));
        if (cosine >= least) continue;
        least = cosine;
        opposites_[own->second] = other->second;
      }
    }
  }
}

std::optional<std::array<uint32_t, 3>> BackToBackFaces::find_copy(
    std::array<uint32_t, 3> corners) const {
  for (uint32_t& corner : corners) {
    corner = opposites_[corner];
    if (corner == VB_NONE) return {};
  }
  return corners;
}

}  // namespace vbake
