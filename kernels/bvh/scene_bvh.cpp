#include "kernels/bvh/scene_bvh.h"

namespace vbake::kernel {

SceneBvh::SceneBvh(const Geometry& geometry, const TreeOptions& options, const StoredTrees& stored)
    : options_(options) {
  require_isa(options.isa);
  build(geometry, kCastsSolid, stored[kCastsSolid]);
  build(geometry, kCastsLayer, stored[kCastsLayer]);
}

void SceneBvh::build(const Geometry& geometry, Casting casting, const StoredTree& stored) {
  std::unique_ptr<Tracer>& tracer = bvhs_.by_casting.at(casting);
  tracer = make_interleaved_tracer(geometry, casting, options_, stored);
  if (!tracer) tracer = make_embree_tracer(geometry, casting, options_);
}

Hit closest_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  return bvhs->by_casting[casting]->trace(Query::kClosest, *ray);
}

bool any_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  return bvhs->by_casting[casting]->trace(Query::kAny, *ray).triangle != VB_NONE;
}

}  // namespace vbake::kernel
