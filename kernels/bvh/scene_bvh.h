// A scene's trees on the CPU: one for solid surfaces, and one for see-through ones.
#pragma once

#include <array>

#include "kernels/bvh/tracer.h"

namespace vbake::kernel {

struct Bvhs {
  std::array<std::unique_ptr<Tracer>, 2> by_casting;
};

Hit closest_hit(const Bvhs* bvhs, uint casting, const Ray* ray);
bool any_hit(const Bvhs* bvhs, uint casting, const Ray* ray);

using StoredTrees = std::array<StoredTree, 2>;  // by Casting

// Uses the interleaved traversal where the instruction set has one, and otherwise Embree's.
class SceneBvh {
 public:
  // Throws if the processor lacks the instruction set. Builds the trees that `stored` lacks.
  SceneBvh(const Geometry& geometry, const TreeOptions& options, const StoredTrees& stored = {});

  // Call it after decals have stopped casting.
  void rebuild_layers(const Geometry& geometry) { build(geometry, kCastsLayer, {}); }

  const Bvhs* bvhs() const { return &bvhs_; }
  const Tracer& tracer(Casting casting) const { return *bvhs_.by_casting.at(casting); }

 private:
  void build(const Geometry& geometry, Casting casting, const StoredTree& stored);

  TreeOptions options_;
  Bvhs bvhs_;
};

}  // namespace vbake::kernel
