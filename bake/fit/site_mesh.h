#pragma once

#include <glm/vec4.hpp>

#include "bake/fit/regions.h"

namespace vbake {

// Four numbers for each site.
using SiteField = std::vector<glm::vec4>;

// A region's mesh, with its vertices welded into sites. Sites and triangles count from its own
// first.
class SiteMesh {
 public:
  SiteMesh(const Region& region, std::span<const kernel::Vertex> mesh_vertices);

  // All sites of `whole`, and some of its triangles.
  SiteMesh(const SiteMesh& whole, std::span<const uint32_t> own_triangles);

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
  std::vector<glm::uvec3> triangles;

 private:
  void list_triangles_around_sites();

  std::vector<size_t> starts_;
  std::vector<uint32_t> around_;
};

}  // namespace vbake
