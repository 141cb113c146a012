#pragma once

#include <glm/vec4.hpp>

#include "bake/scene/mesh.h"

namespace vbake {

// Four numbers for each site.
using SiteField = std::vector<glm::vec4>;

// The asset's mesh with its vertices welded into sites.
class SiteMesh {
 public:
  // The asset's vertices are the first `own_vertices`. The others are blockers'.
  SiteMesh(std::span<const kernel::Vertex> vertices, size_t own_vertices,
           std::span<const kernel::Triangle> mesh_triangles, size_t sites);

  // Some of the sites of `whole`, numbered from 0, and some of the triangles between them.
  SiteMesh(const SiteMesh& whole, Range sites, std::span<const uint32_t> own_triangles);

  size_t size() const { return positions.size(); }

  std::span<const uint32_t> triangles_of(size_t site) const {
    return std::span(around_).subspan(starts_[site], starts_[site + 1] - starts_[site]);
  }

  double area(size_t triangle) const;

  // For each site, the sum or the mean over the corners of its triangles.
  SiteField sum_around(const SiteField& field) const;
  SiteField mean_around(const SiteField& field) const;

  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::uvec3> triangles;  // as the mesh numbers them; a blocker's is all VB_NONE

 private:
  void list_triangles_around_sites();

  std::vector<size_t> starts_;
  std::vector<uint32_t> around_;
};

}  // namespace vbake
