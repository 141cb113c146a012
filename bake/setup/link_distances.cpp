// A link replaces the light at a hit by the mean around a vertex. That is wrong where the mean
// covers surface unlike the hit, so those paths are bounced on instead:
// - from close by, where the receiver sees only a piece of the site's surface;
// - where another surface cuts or stands on the site's triangles, and so hides some of them;
// - where the site's shading normal is far from its triangles' normals, which bounces use.
#include "bake/setup/link_distances.h"

#include <algorithm>
#include <glm/geometric.hpp>

namespace vbake {
namespace {

constexpr float kLinkDistanceInEdges = 0.5F;  // as a share of the site's longest edge
constexpr double kMinFlatness = 0.87;  // mean cosine between a site's normal and its triangles'

}  // namespace

void assign_link_distances(Mesh& mesh, uint32_t sites, const std::vector<bool>& crossed) {
  std::vector<float> distances(sites);
  std::vector<double> excess_flatness(sites);
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const kernel::Triangle& triangle = mesh.triangles[t];
    if (!mesh.has_sites(triangle)) continue;
    const double area = mesh.area(triangle);
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t vertex = triangle.vertex[corner];
      const uint32_t site = mesh.vertices[vertex].site;
      const double cosine = glm::dot(mesh.normal(vertex), from_kernel(triangle.normal));
      excess_flatness[site] += area * (cosine - kMinFlatness);
      const float edge = std::max(glm::length(mesh.edge(triangle, corner)),
                                  glm::length(mesh.edge(triangle, corner, 2)));
      // Where the normal faces behind a triangle, the site has samples from both of its sides.
      const bool never_link = crossed[t] || cosine <= 0 ||
                              (mesh.surfaces[triangle.surface].flags & kernel::kBothSides) != 0;
      distances[site] =
          std::max(distances[site], never_link ? VB_FAR : kLinkDistanceInEdges * edge);
    }
  }
  for (kernel::Vertex& vertex : std::span(mesh.vertices).first(mesh.vertex_surfaces.size())) {
    vertex.link_distance = excess_flatness[vertex.site] < 0 ? VB_FAR : distances[vertex.site];
  }
}

}  // namespace vbake
