#include "io/import/join_vertices.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <utility>

namespace vbake {
namespace {

constexpr float kTolerance = 1e-5F;
constexpr uint32_t kNone = UINT32_MAX;

// A vertex is compared with this many at its position. A twin that is missed does no harm.
constexpr size_t kMostRivals = 256;

// Gives vertices that glTF will store at one position the same number.
std::vector<uint32_t> number_positions(const ImportedMesh& mesh) {
  std::vector<glm::vec3> positions(mesh.positions.begin(), mesh.positions.end());
  for (glm::vec3& position : positions) position += 0.0F;  // -0 becomes 0
  std::vector<uint32_t> numbers(positions.size());
  meshopt_generateVertexRemap(numbers.data(), nullptr, positions.size(), positions.data(),
                              positions.size(), sizeof(glm::vec3));
  return numbers;
}

bool vertices_differ(const ImportedMesh& mesh, uint32_t a, uint32_t b) {
  const auto differ = [&](const auto& values) {
    return !values.empty() &&
           glm::dot(values[a] - values[b], values[a] - values[b]) > kTolerance * kTolerance;
  };
  return differ(mesh.normals) || std::ranges::any_of(mesh.uv_sets, differ) ||
         std::ranges::any_of(mesh.color_sets, differ) || std::ranges::any_of(mesh.tangents, differ);
}

}  // namespace

void join_vertices(ImportedMesh& mesh) {
  std::vector<uint32_t> joined(mesh.positions.size(), kNone);
  for (const uint32_t vertex : mesh.corners) joined[vertex] = 0;
  const std::vector<uint32_t> positions = number_positions(mesh);
  std::vector<uint32_t> kept;
  std::vector<uint32_t> latest(positions.size(), kNone);  // the last kept vertex at each position
  std::vector<uint32_t> earlier;                          // the one before each, at its position
  for (uint32_t v = 0; v < joined.size(); ++v) {
    if (joined[v] == kNone) continue;
    uint32_t twin = latest[positions[v]];
    for (size_t rivals = 1; twin != kNone && vertices_differ(mesh, kept[twin], v); ++rivals)
      twin = rivals < kMostRivals ? earlier[twin] : kNone;
    if (twin == kNone) {
      twin = static_cast<uint32_t>(kept.size());
      earlier.push_back(std::exchange(latest[positions[v]], twin));
      kept.push_back(v);
    }
    joined[v] = twin;
  }
  mesh.select_vertices(kept);
  for (uint32_t& vertex : mesh.corners) vertex = joined[vertex];
}

}  // namespace vbake
