#include "bake/setup/decals.h"

#include <glm/geometric.hpp>
#include <map>

#include "bake/parallel.h"
#include "bake/setup/sites.h"

namespace vbake {
namespace {

constexpr float kDecalDistance = 0.003F;  // in kernel space: 15 mm on a car
constexpr float kDecalCosine = 0.8F;
constexpr double kDecalShare = 0.8;  // the share of a piece's area that must lie on a solid
constexpr uint32_t kPointsPerPiece = 64;

bool lies_on_solid(const Mesh& mesh, const kernel::SceneBvh& bvh, const kernel::Triangle& triangle,
                   kernel::Vec3 at, float distance) {
  const glm::vec3 normal = from_kernel(triangle.normal);
  const uint32_t levels = mesh.surfaces[triangle.surface].levels;
  for (const glm::vec3 direction : {-normal, normal}) {
    const kernel::Ray ray{
        to_kernel(mesh.point(triangle, at) - direction * (2 * mesh.ray_offset(triangle))), 0,
        to_kernel(direction), distance, levels};
    const kernel::Hit hit = kernel::closest_hit(bvh.bvhs(), kernel::kCastsSolid, &ray);
    if (hit.triangle != VB_NONE &&
        std::abs(glm::dot(normal, from_kernel(mesh.triangles[hit.triangle].normal))) >
            kDecalCosine) {
      return true;
    }
  }
  return false;
}

bool is_decal(const Mesh& mesh, const kernel::SceneBvh& bvh, const std::vector<uint32_t>& piece,
              float distance) {
  const auto on_solid = std::ranges::count_if(
      spread_points(mesh, piece, kPointsPerPiece), [&](const MeshPoint& point) {
        return lies_on_solid(mesh, bvh, mesh.triangles[point.triangle], point.at, distance);
      });
  return static_cast<double>(on_solid) >= kDecalShare * kPointsPerPiece;
}

}  // namespace

std::vector<uint32_t> stop_decals_casting(Mesh& mesh, uint32_t sites, kernel::SceneBvh& bvh,
                                          double size) {
  if (mesh.decal_candidates.empty()) return {};
  std::map<uint32_t, uint32_t> twins;
  for (const auto& [surface, twin] : mesh.decal_candidates) twins[surface] = twin;
  const std::vector<uint32_t> islands = find_islands(mesh, sites);
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> pieces;
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    if (twins.contains(triangle.surface))
      pieces[{triangle.surface, islands[mesh.vertices[triangle.vertex[0]].site]}].push_back(t);
  }
  std::vector<const std::vector<uint32_t>*> listed;
  listed.reserve(pieces.size());
  for (const auto& [key, piece] : pieces) listed.push_back(&piece);
  parallel_for(listed.size(), [&](size_t i) {
    if (!is_decal(mesh, bvh, *listed[i], static_cast<float>(kDecalDistance * size)))
      listed[i] = nullptr;
  });

  std::set<uint32_t> parts;
  for (const std::vector<uint32_t>* piece : listed) {
    if (piece == nullptr) continue;
    for (const uint32_t t : *piece) {
      uint32_t& surface = mesh.triangles[t].surface;
      surface = twins.at(surface);
      parts.insert(mesh.surface_parts[surface]);
    }
  }
  if (!parts.empty()) bvh.rebuild_layers(mesh.geometry());
  return {parts.begin(), parts.end()};
}

}  // namespace vbake
