#include "kernels/bvh/embree_bvh.h"

#include <algorithm>
#include <cmath>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

using EmbreeScene = std::unique_ptr<RTCSceneTy, Releaser<rtcReleaseScene>>;
using Geometry = std::unique_ptr<RTCGeometryTy, Releaser<rtcReleaseGeometry>>;

struct Bvhs {
  std::span<const Triangle> triangles;
  std::span<const Surface> surfaces;
  HitFilter filter;
  EmbreeDevice device;
  std::array<EmbreeScene, 2> by_casting;
};

namespace {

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
  const auto& bvhs = *static_cast<const Bvhs*>(call->geometryUserPtr);
  for (uint i = 0; i < call->N; ++i) {
    if (call->valid[i] == 0) continue;
    const uint hit = RTCHitN_primID(call->hit, call->N, i);
    const uint mask = RTCRayN_id(call->ray, call->N, i);
    const auto surface_of = [&](uint t) { return &bvhs.surfaces[bvhs.triangles[t].surface]; };
    const bool accepted =
        bvhs.filter == HitFilter::kSkipOwnTriangle
            ? hit != mask && (surface_of(hit)->levels & surface_of(mask)->levels) != 0
            : matches_mask(surface_of(hit), mask);
    if (!accepted) call->valid[i] = 0;
  }
}

// Every triangle keeps its index: a triangle of another Casting gets a NaN corner, which makes
// Embree drop it.
EmbreeScene build_bvh(Bvhs& bvhs, std::span<const Vertex> vertices, Casting casting) {
  RTCDevice device = bvhs.device.get();
  EmbreeScene bvh(rtcNewScene(device));
  rtcSetSceneFlags(bvh.get(), RTC_SCENE_FLAG_ROBUST);

  const auto belongs = [&](const Surface& surface) { return surface.casting == casting; };
  if (std::ranges::any_of(bvhs.surfaces, belongs)) {
    const Geometry mesh(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE));
    auto* positions = new_buffer<float>(device, mesh.get(), RTC_BUFFER_TYPE_VERTEX,
                                        RTC_FORMAT_FLOAT3, vertices.size() + 1);
    for (const Vertex& vertex : vertices) positions = std::copy_n(vertex.position, 3, positions);
    std::fill_n(positions, 3, NAN);
    auto* indices = new_buffer<uint>(device, mesh.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                     bvhs.triangles.size());
    for (const Triangle& triangle : bvhs.triangles) {
      indices = std::copy_n(triangle.vertex, 3, indices);
      if (!belongs(bvhs.surfaces[triangle.surface]))
        indices[-1] = static_cast<uint>(vertices.size());
    }
    const auto matches_every_mask = [](const Surface& surface) {
      return surface.levels == VB_MASK_LEVELS && surface.wheel == 0;
    };
    if (bvhs.filter == HitFilter::kSkipOwnTriangle ||
        !std::ranges::all_of(bvhs.surfaces, matches_every_mask)) {
      rtcSetGeometryUserData(mesh.get(), &bvhs);
      rtcSetGeometryIntersectFilterFunction(mesh.get(), filter_hits);
      rtcSetGeometryOccludedFilterFunction(mesh.get(), filter_hits);
    }
    rtcCommitGeometry(mesh.get());
    rtcAttachGeometry(bvh.get(), mesh.get());
  }
  rtcCommitScene(bvh.get());
  check(device);
  return bvh;
}

#if VBAKE_EMBREE_MAJOR >= 4
void intersect(RTCScene bvh, RTCRayHit& query) { rtcIntersect1(bvh, &query); }
void occlude(RTCScene bvh, RTCRay& query) { rtcOccluded1(bvh, &query); }
#else
RTCIntersectContext make_context() {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  return context;
}
void intersect(RTCScene bvh, RTCRayHit& query) {
  RTCIntersectContext context = make_context();
  rtcIntersect1(bvh, &context, &query);
}
void occlude(RTCScene bvh, RTCRay& query) {
  RTCIntersectContext context = make_context();
  rtcOccluded1(bvh, &context, &query);
}
#endif

}  // namespace

EmbreeBvh::EmbreeBvh(std::span<const Vertex> vertices, std::span<const Triangle> triangles,
                     std::span<const Surface> surfaces, Isa isa, int threads, HitFilter filter) {
  require_isa(isa);
  std::string config = fmt::format("threads={}", threads);
#ifdef __x86_64__
  config += fmt::format(",isa={}", isa == Isa::kBaseline ? "sse2" : name_of(isa));
#endif

  bvhs_ = std::make_unique<Bvhs>(Bvhs{triangles, surfaces, filter, make_embree_device(config), {}});
  bvhs_->by_casting[kCastsSolid] = build_bvh(*bvhs_, vertices, kCastsSolid);
  rebuild_layers(vertices);
}

EmbreeBvh::~EmbreeBvh() = default;

void EmbreeBvh::follow_triangles(std::span<const Triangle> triangles) {
  bvhs_->triangles = triangles;
}

void EmbreeBvh::rebuild_layers(std::span<const Vertex> vertices) {
  bvhs_->by_casting[kCastsLayer] = build_bvh(*bvhs_, vertices, kCastsLayer);
}

// Not inlined: the transport calls these from many places.
[[gnu::noinline]] Hit closest_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  RTCRayHit query{to_embree(*ray), {}};
  query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
  intersect(bvhs->by_casting[casting].get(), query);
  return {query.hit.primID, query.ray.tfar, query.hit.u, query.hit.v};
}

[[gnu::noinline]] bool any_hit(const Bvhs* bvhs, uint casting, const Ray* ray) {
  RTCRay query = to_embree(*ray);
  occlude(bvhs->by_casting[casting].get(), query);
  return query.tfar < 0;
}

std::string embree_version() {
  static const auto version =
      rtcGetDeviceProperty(make_embree_device("threads=1").get(), RTC_DEVICE_PROPERTY_VERSION);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace vbake::kernel
