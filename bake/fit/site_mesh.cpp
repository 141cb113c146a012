#include "bake/fit/site_mesh.h"

#include "bake/parallel.h"

namespace vbake {

SiteMesh::SiteMesh(const Region& region, std::span<const kernel::Vertex> mesh_vertices)
    : positions(region.sites.count),
      normals(region.sites.count),
      triangles(region.triangles.size()) {
  for (size_t t = 0; t < triangles.size(); ++t) {
    for (int corner = 0; corner < 3; ++corner) {
      const kernel::Vertex& vertex = mesh_vertices[region.corners[t][corner]];
      const uint32_t site = triangles[t][corner] = vertex.site - region.sites.first;
      positions[site] = from_kernel(vertex.position);
      normals[site] = from_kernel(vertex.normal);
    }
  }
  list_triangles_around_sites();
}

SiteMesh::SiteMesh(const SiteMesh& whole, std::span<const uint32_t> own_triangles)
    : positions(whole.positions), normals(whole.normals) {
  triangles.reserve(own_triangles.size());
  for (const uint32_t t : own_triangles) triangles.push_back(whole.triangles[t]);
  list_triangles_around_sites();
}

void SiteMesh::list_triangles_around_sites() {
  starts_.resize(size() + 1);
  for (const glm::uvec3 sites : triangles) {
    for (int corner = 0; corner < 3; ++corner) ++starts_[sites[corner] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  around_.resize(starts_.back());
  std::vector<size_t> ends = starts_;
  for (uint32_t t = 0; t < triangles.size(); ++t) {
    for (int corner = 0; corner < 3; ++corner) around_[ends[triangles[t][corner]]++] = t;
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
