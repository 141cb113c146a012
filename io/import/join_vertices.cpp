// Assimp's own step takes the square of the number of vertices at a point, and joins those that
// differ only in colour or in a later UV set.
#include "io/import/join_vertices.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace vbake {
namespace {

constexpr float kTolerance = 1e-5F;
constexpr uint32_t kNone = UINT32_MAX;

// A vertex is compared with this many at its position. A twin that is missed does no harm.
constexpr size_t kMostRivals = 256;

// The arrays that the mesh has, but for positions and colours.
std::vector<aiVector3D*> list_vector_attributes(const aiMesh& mesh) {
  std::vector<aiVector3D*> arrays{mesh.mNormals, mesh.mTangents, mesh.mBitangents};
  arrays.insert(arrays.end(), std::begin(mesh.mTextureCoords), std::end(mesh.mTextureCoords));
  std::erase(arrays, nullptr);
  return arrays;
}

// Gives vertices at one position the same number.
std::vector<uint32_t> number_positions(const aiMesh& mesh) {
  std::vector<aiVector3D> positions(mesh.mVertices, mesh.mVertices + mesh.mNumVertices);
  for (aiVector3D& position : positions) position += aiVector3D(0);  // -0 becomes 0
  std::vector<uint32_t> numbers(positions.size());
  meshopt_generateVertexRemap(numbers.data(), nullptr, positions.size(), positions.data(),
                              positions.size(), sizeof(aiVector3D));
  return numbers;
}

}  // namespace

void join_vertices(aiMesh& mesh) {
  const std::vector<aiVector3D*> attributes = list_vector_attributes(mesh);
  aiColor4D* colors = mesh.mColors[0];
  const auto differ = [&](uint32_t a, uint32_t b) {
    return (colors != nullptr && colors[a] != colors[b]) ||
           std::ranges::any_of(attributes, [&](const aiVector3D* values) {
             return (values[a] - values[b]).SquareLength() > kTolerance * kTolerance;
           });
  };
  const std::span faces(mesh.mFaces, mesh.mNumFaces);
  std::vector<uint32_t> joined(mesh.mNumVertices, kNone);
  for (const aiFace& face : faces) {
    for (const unsigned vertex : std::span(face.mIndices, face.mNumIndices)) joined[vertex] = 0;
  }
  const std::vector<uint32_t> positions = number_positions(mesh);
  std::vector<uint32_t> latest(positions.size(), kNone);  // the last kept vertex at each position
  std::vector<uint32_t> earlier;                          // the one before each, at its position
  for (uint32_t v = 0; v < joined.size(); ++v) {
    if (joined[v] == kNone) continue;
    uint32_t twin = latest[positions[v]];
    for (size_t rivals = 1; twin != kNone && differ(twin, v); ++rivals)
      twin = rivals < kMostRivals ? earlier[twin] : kNone;
    if (twin == kNone) {
      twin = static_cast<uint32_t>(earlier.size());
      earlier.push_back(std::exchange(latest[positions[v]], twin));
      mesh.mVertices[twin] = mesh.mVertices[v];
      for (aiVector3D* values : attributes) values[twin] = values[v];
      if (colors != nullptr) colors[twin] = colors[v];
    }
    joined[v] = twin;
  }
  mesh.mNumVertices = static_cast<unsigned>(earlier.size());
  for (const aiFace& face : faces) {
    for (unsigned& vertex : std::span(face.mIndices, face.mNumIndices)) vertex = joined[vertex];
  }
}

}  // namespace vbake
