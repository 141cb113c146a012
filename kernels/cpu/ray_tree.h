#pragma once

#include <memory>
#include <span>
#include <string>

#include "kernels/cpu/isa.h"
#include "kernels/records.h"

namespace vbake::kernel {

// Watertight traversal of triangles, by Embree. Any number of threads may trace at once.
class RayTree {
 public:
  // Copies what it needs. Throws if this machine lacks `isa`.
  RayTree(std::span<const Vertex> vertices, std::span<const Triangle> triangles, Isa isa,
          int threads);
  RayTree(const RayTree&) = delete;
  RayTree& operator=(const RayTree&) = delete;
  ~RayTree();

  Hit closest_hit(const Ray& ray) const;
  bool is_blocked(const Ray& ray) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

// Of the library that is loaded, which need not be the one built against.
std::string embree_version();

}  // namespace vbake::kernel
