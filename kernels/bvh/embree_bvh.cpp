#include "kernels/bvh/embree_bvh.h"

#include <algorithm>
#include <cmath>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

using Tree = std::unique_ptr<RTCSceneTy, Releaser<rtcReleaseScene>>;
using Geometry = std::unique_ptr<RTCGeometryTy, Releaser<rtcReleaseGeometry>>;

struct Trees {
  std::span<const Triangle> triangles;
  std::span<const Surface> surfaces;
  ViewMeans views;
  EmbreeDevice device;
  std::array<Tree, 2> by_casting;
};

namespace {

template <class T>
T* new_buffer(RTCDevice device, RTCGeometry geometry, RTCBufferType type, RTCFormat format,
              size_t count) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, 3 * sizeof(T), count);
  check(device);
  return static_cast<T*>(buffer);
}

// The view travels as the ray's id: ray masks are not in every build of Embree.
RTCRay to_embree(const Ray& ray) {
  const auto& [o, start, d, end, view] = ray;
  return {o.x, o.y, o.z, start, d.x, d.y, d.z, 0, end, ~0U, view, 0};
}

void keep_hits_in_view(const RTCFilterFunctionNArguments* call) {
  const auto& trees = *static_cast<const Trees*>(call->geometryUserPtr);
  for (uint i = 0; i < call->N; ++i) {
    if (call->valid[i] == 0) continue;
    const uint hit = RTCHitN_primID(call->hit, call->N, i);
    const uint view = RTCRayN_id(call->ray, call->N, i);
    const auto surface_of = [&](uint t) { return &trees.surfaces[trees.triangles[t].surface]; };
    const bool met = trees.views == ViewMeans::kOwnTriangle
                         ? hit != view && (surface_of(hit)->levels & surface_of(view)->levels) != 0
                         : is_in_view(surface_of(hit), view);
    if (!met) call->valid[i] = 0;
  }
}

// Every triangle keeps its number. One of another casting gets a NaN corner, and Embree drops it.
Tree build_tree(Trees& trees, std::span<const Vertex> vertices, Casting casting) {
  RTCDevice device = trees.device.get();
  Tree tree(rtcNewScene(device));
  rtcSetSceneFlags(tree.get(), RTC_SCENE_FLAG_ROBUST);

  const auto belongs = [&](const Surface& surface) { return surface.casting == casting; };
  if (std::ranges::any_of(trees.surfaces, belongs)) {
    const Geometry mesh(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE));
    auto* positions = new_buffer<float>(device, mesh.get(), RTC_BUFFER_TYPE_VERTEX,
                                        RTC_FORMAT_FLOAT3, vertices.size() + 1);
    for (const Vertex& vertex : vertices) positions = std::copy_n(vertex.position, 3, positions);
    std::fill_n(positions, 3, NAN);
    auto* indices = new_buffer<uint>(device, mesh.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                     trees.triangles.size());
    for (const Triangle& triangle : trees.triangles) {
      indices = std::copy_n(triangle.vertex, 3, indices);
      if (!belongs(trees.surfaces[triangle.surface]))
        indices[-1] = static_cast<uint>(vertices.size());
    }
    const auto is_always_met = [](const Surface& surface) {
      return surface.levels == VB_VIEW_LEVELS && surface.wheel == 0;
    };
    if (trees.views == ViewMeans::kOwnTriangle ||
        !std::ranges::all_of(trees.surfaces, is_always_met)) {
      rtcSetGeometryUserData(mesh.get(), &trees);
      rtcSetGeometryIntersectFilterFunction(mesh.get(), keep_hits_in_view);
      rtcSetGeometryOccludedFilterFunction(mesh.get(), keep_hits_in_view);
    }
    rtcCommitGeometry(mesh.get());
    rtcAttachGeometry(tree.get(), mesh.get());
  }
  rtcCommitScene(tree.get());
  check(device);
  return tree;
}

#if VBAKE_EMBREE_MAJOR >= 4
void intersect(RTCScene tree, RTCRayHit& query) { rtcIntersect1(tree, &query); }
void occlude(RTCScene tree, RTCRay& query) { rtcOccluded1(tree, &query); }
#else
RTCIntersectContext make_context() {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  return context;
}
void intersect(RTCScene tree, RTCRayHit& query) {
  RTCIntersectContext context = make_context();
  rtcIntersect1(tree, &context, &query);
}
void occlude(RTCScene tree, RTCRay& query) {
  RTCIntersectContext context = make_context();
  rtcOccluded1(tree, &context, &query);
}
#endif

}  // namespace

RayTree::RayTree(std::span<const Vertex> vertices, std::span<const Triangle> triangles,
                 std::span<const Surface> surfaces, Isa isa, int threads, ViewMeans views) {
  require_isa(isa);
  std::string config = fmt::format("threads={}", threads);
#ifdef __x86_64__
  config += fmt::format(",isa={}", isa == Isa::kBaseline ? "sse2" : name_of(isa));
#endif

  trees_ =
      std::make_unique<Trees>(Trees{triangles, surfaces, views, make_embree_device(config), {}});
  trees_->by_casting[kCastsSolid] = build_tree(*trees_, vertices, kCastsSolid);
  rebuild_layers(vertices);
}

RayTree::~RayTree() = default;

void RayTree::rebuild_layers(std::span<const Vertex> vertices) {
  trees_->by_casting[kCastsLayer] = build_tree(*trees_, vertices, kCastsLayer);
}

// Not inlined: the transport calls these from many places.
[[gnu::noinline]] Hit closest_hit(const Trees* trees, uint casting, const Ray* ray) {
  RTCRayHit query{to_embree(*ray), {}};
  query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
  intersect(trees->by_casting[casting].get(), query);
  return {query.hit.primID, query.ray.tfar, query.hit.u, query.hit.v};
}

[[gnu::noinline]] bool any_hit(const Trees* trees, uint casting, const Ray* ray) {
  RTCRay query = to_embree(*ray);
  occlude(trees->by_casting[casting].get(), query);
  return query.tfar < 0;
}

std::string embree_version() {
  static const auto version =
      rtcGetDeviceProperty(make_embree_device("threads=1").get(), RTC_DEVICE_PROPERTY_VERSION);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace vbake::kernel
