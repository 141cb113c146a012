#include "bake/fit/site_mesh.h"

#include "bake/parallel.h"

namespace vbake {

SiteMesh::SiteMesh(std::span<const kernel::Vertex> vertices, size_t own_vertices,
                   std::span<const kernel::Triangle> mesh_triangles, size_t sites)
    : positions(sites), normals(sites), triangles(mesh_triangles.size(), glm::uvec3(VB_NONE)) {
  for (const kernel::Vertex& vertex : vertices.first(own_vertices)) {
    positions[vertex.site] = from_kernel(vertex.position);
    normals[vertex.site] = from_kernel(vertex.normal);
  }
  parallel_for_batched(triangles.size(), [&](size_t t) {
    for (int corner = 0; corner < 3 && mesh_triangles[t].vertex[0] < own_vertices; ++corner)
      triangles[t][corner] = vertices[mesh_triangles[t].vertex[corner]].site;
  });
  list_triangles_around_sites();
}

SiteMesh::SiteMesh(const SiteMesh& whole, Range sites, std::span<const uint32_t> own_triangles)
    : positions(whole.positions.begin() + sites.first, whole.positions.begin() + sites.end()),
      normals(whole.normals.begin() + sites.first, whole.normals.begin() + sites.end()) {
  triangles.reserve(own_triangles.size());
  for (const uint32_t t : own_triangles) triangles.push_back(whole.triangles[t] - sites.first);
  list_triangles_around_sites();
}

void SiteMesh::list_triangles_around_sites() {
  starts_.resize(size() + 1);
  for (const glm::uvec3 sites : triangles) {
    for (int corner = 0; corner < 3 && sites.x != VB_NONE; ++corner) ++starts_[sites[corner] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  around_.resize(starts_.back());
  std::vector<size_t> ends = starts_;
  for (uint32_t t = 0; t < triangles.size(); ++t) {
    for (int corner = 0; corner < 3 && triangles[t].x != VB_NONE; ++corner)
      around_[ends[triangles[t][corner]]++] = t;
  }
}

double SiteMesh::area(size_t triangle) const {
  const glm::uvec3 t = triangles[triangle];
  return glm::length(glm::cross(glm::dvec3(positions[t.y] - positions[t.x]),
                                glm::dvec3(positions[t.z] - positions[t.x]))) /
         2;
}

SiteField SiteMesh::sum_around(const SiteField& field) const {
  SiteField sums(size());
  parallel_for_batched(size(), [&](size_t site) {
    glm::vec4 sum(0);
    for (const uint32_t t : triangles_of(site))
      sum += field[triangles[t].x] + field[triangles[t].y] + field[triangles[t].z];
    sums[site] = sum;
  });
  return sums;
}

SiteField SiteMesh::mean_around(const SiteField& field) const {
  SiteField means = sum_around(field);
  parallel_for_batched(size(), [&](size_t site) {
    means[site] /= static_cast<float>(3 * triangles_of(site).size());
  });
  return means;
}

}  // namespace vbake
