#include "kernels/bvh/scene_bvh.h"

namespace vbake::kernel {

SceneBvh::SceneBvh(const Geometry& geometry, const TreeOptions& options) : options_(options) {
  require_isa(options.isa);
  build(geometry, kCastsSolid);
  build(geometry, kCastsLayer);
}

void SceneBvh::build(const Geometry& geometry, Casting casting) {
  std::unique_ptr<Tracer>& tracer = bvhs_.by_casting.at(casting);
  tracer = make_interleaved_tracer(geometry, casting, options_);
  if (!tracer) tracer = make_embree_tracer(geometry, casting, options_);
}

Hit closest_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  return bvhs->by_casting[casting]->trace(Query::kClosest, *ray);
}

bool any_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  return bvhs->by_casting[casting]->trace(Query::kAny, *ray).triangle != VB_NONE;
}

}  // namespace vbake::kernel
