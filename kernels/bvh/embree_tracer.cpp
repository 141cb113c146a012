#include <algorithm>
#include <cmath>

#include "kernels/bvh/embree.h"
#include "kernels/bvh/tracer.h"

namespace vbake::kernel {
namespace {

using EmbreeScene = std::unique_ptr<RTCSceneTy, Releaser<rtcReleaseScene>>;
using EmbreeMesh = std::unique_ptr<RTCGeometryTy, Releaser<rtcReleaseGeometry>>;

template <class T>
T* new_buffer(RTCDevice device, RTCGeometry geometry, RTCBufferType type, RTCFormat format,
              size_t count) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, 3 * sizeof(T), count);
  check(device);
  return static_cast<T*>(buffer);
}

// The ray mask travels as the ray's id, since not every build of Embree has its own ray masks.
RTCRay to_embree(const Ray& ray) {
  const auto& [o, start, d, end, mask] = ray;
  return {o.x, o.y, o.z, start, d.x, d.y, d.z, 0, end, ~0U, mask, 0};
}

void filter_hits(const RTCFilterFunctionNArguments* call) {
  const auto& masks = *static_cast<const MaskTable*>(call->geometryUserPtr);
  for (uint i = 0; i < call->N; ++i) {
    if (call->valid[i] != 0 &&
        !masks.matches(RTCHitN_primID(call->hit, call->N, i), RTCRayN_id(call->ray, call->N, i)))
      call->valid[i] = 0;
  }
}

#if VBAKE_EMBREE_MAJOR >= 4
using QueryContext = RTCRayQueryContext;
#else
using QueryContext = RTCIntersectContext;
#endif

struct SkippingContext {
  QueryContext base;
  uint skipped;
};

void skip_hits(const RTCFilterFunctionNArguments* call) {
  const uint skipped = reinterpret_cast<const SkippingContext*>(call->context)->skipped;
  for (uint i = 0; i < call->N; ++i) {
    if (RTCHitN_primID(call->hit, call->N, i) == skipped) call->valid[i] = 0;
  }
}

#if VBAKE_EMBREE_MAJOR >= 4
constexpr RTCSceneFlags kQueryFilters = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;

void intersect(RTCScene bvh, RTCRayHit& query, uint skipped) {
  SkippingContext context{{}, skipped};
  rtcInitRayQueryContext(&context.base);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context.base;
  arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  if (skipped != VB_NONE) arguments.filter = skip_hits;
  rtcIntersect1(bvh, &query, &arguments);
}

void occlude(RTCScene bvh, RTCRay& query) { rtcOccluded1(bvh, &query); }
#else
constexpr RTCSceneFlags kQueryFilters = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;

void intersect(RTCScene bvh, RTCRayHit& query, uint skipped) {
  SkippingContext context{{}, skipped};
  rtcInitIntersectContext(&context.base);
  if (skipped != VB_NONE) context.base.filter = skip_hits;
  rtcIntersect1(bvh, &context.base, &query);
}

void occlude(RTCScene bvh, RTCRay& query) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(bvh, &context, &query);
}
#endif

EmbreeDevice make_device_for(const TreeOptions& options) {
  std::string config = fmt::format("threads={}", options.threads);
#ifdef __x86_64__
  config += fmt::format(",isa={}", options.isa == Isa::kBaseline ? "sse2" : name_of(options.isa));
#endif
  return make_embree_device(config);
}

class EmbreeTracer : public Tracer {
 public:
  EmbreeTracer(const Geometry& geometry, Casting casting, const TreeOptions& options)
      : masks_(geometry), device_(make_device_for(options)), scene_(rtcNewScene(device_.get())) {
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST | kQueryFilters);
    if (std::ranges::count(geometry.surfaces, casting, &Surface::casting) > 0)
      add_mesh(geometry, casting);
    rtcCommitScene(scene_.get());
    check(device_.get());
  }

  Hit trace(Query query, const Ray& ray) const override {
    if (!(ray.start <= ray.end)) return {VB_NONE, ray.end, 0, 0};
    if (query == Query::kClosest) return find_closest(ray, VB_NONE);
    RTCRay found = to_embree(ray);
    occlude(scene_.get(), found);
    return found.tfar < 0 ? Hit{0, 0, 0, 0} : Hit{VB_NONE, ray.end, 0, 0};
  }

  void trace(Query query, RayQueue& queue, uint count) const override {
    for (uint i = 0; i < count; ++i) {
      const Hit hit = trace(query, get_ray(&queue, i));
      put_hit(&queue, i, &hit);
    }
  }

  uint find_other(const Ray& ray, uint skipped) const override {
    return find_closest(ray, skipped).triangle;
  }

 private:
  Hit find_closest(const Ray& ray, uint skipped) const {
    RTCRayHit found{to_embree(ray), {}};
    found.hit.geomID = found.hit.primID = RTC_INVALID_GEOMETRY_ID;
    intersect(scene_.get(), found, skipped);
    return {found.hit.primID, found.ray.tfar, found.hit.u, found.hit.v};
  }

  // Every triangle keeps its index: a triangle of another Casting, or of no size, gets a NaN
  // corner, which makes Embree drop it.
  void add_mesh(const Geometry& geometry, Casting casting) {
    RTCDevice device = device_.get();
    const EmbreeMesh mesh(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE));
    auto* positions = new_buffer<float>(device, mesh.get(), RTC_BUFFER_TYPE_VERTEX,
                                        RTC_FORMAT_FLOAT3, geometry.vertices.size() + 1);
    for (const Vertex& vertex : geometry.vertices)
      positions = std::copy_n(vertex.position, 3, positions);
    std::fill_n(positions, 3, NAN);
    auto* indices = new_buffer<uint>(device, mesh.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                     geometry.triangles.size());
    for (const Triangle& triangle : geometry.triangles) {
      indices = std::copy_n(triangle.vertex, 3, indices);
      if (geometry.surfaces[triangle.surface].casting != casting || is_point(&triangle))
        indices[-1] = static_cast<uint>(geometry.vertices.size());
    }
    if (!masks_.matches_all()) {
      rtcSetGeometryUserData(mesh.get(), &masks_);
      rtcSetGeometryIntersectFilterFunction(mesh.get(), filter_hits);
      rtcSetGeometryOccludedFilterFunction(mesh.get(), filter_hits);
    }
    rtcCommitGeometry(mesh.get());
    rtcAttachGeometry(scene_.get(), mesh.get());
  }

  MaskTable masks_;
  EmbreeDevice device_;
  EmbreeScene scene_;
};

}  // namespace

std::unique_ptr<Tracer> make_embree_tracer(const Geometry& geometry, Casting casting,
                                           const TreeOptions& options) {
  return std::make_unique<EmbreeTracer>(geometry, casting, options);
}

std::string embree_version() {
  static const auto version =
      rtcGetDeviceProperty(make_embree_device("threads=1").get(), RTC_DEVICE_PROPERTY_VERSION);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace vbake::kernel
