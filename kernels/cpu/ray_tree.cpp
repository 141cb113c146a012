#include "kernels/cpu/ray_tree.h"

#if VBAKE_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace vbake::kernel {
namespace {

template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    Release(handle);
  }
};
using Device = std::unique_ptr<RTCDeviceTy, Releaser<rtcReleaseDevice>>;
using Tree = std::unique_ptr<RTCSceneTy, Releaser<rtcReleaseScene>>;
using Geometry = std::unique_ptr<RTCGeometryTy, Releaser<rtcReleaseGeometry>>;

void check(RTCDevice device) {
  const RTCError status = rtcGetDeviceError(device);
  if (status == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != RTC_ERROR_NONE) {
    throw std::runtime_error(fmt::format("Embree failed with status {}", static_cast<int>(status)));
  }
}

Device make_device(const std::string& config) {
  Device device(rtcNewDevice(config.c_str()));
  check(device.get());
  return device;
}

template <class T>
T* new_buffer(RTCDevice device, RTCGeometry geometry, RTCBufferType type, RTCFormat format,
              size_t count) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, 3 * sizeof(T), count);
  check(device);
  return static_cast<T*>(buffer);
}

RTCRay to_embree(const Ray& ray) {
  return {ray.origin[0],
          ray.origin[1],
          ray.origin[2],
          ray.start,
          ray.direction[0],
          ray.direction[1],
          ray.direction[2],
          0,
          ray.end,
          ~0U,
          0,
          0};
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

struct RayTree::Handles {
  Device device;
  Tree tree;
};

RayTree::RayTree(std::span<const Vertex> vertices, std::span<const Triangle> triangles, Isa isa,
                 int threads)
    : handles_(std::make_unique<Handles>()) {
  if (isa > best_isa()) {
    throw std::runtime_error(
        fmt::format("this processor lacks {}; it has {}", name_of(isa), name_of(best_isa())));
  }
  std::string config = fmt::format("threads={}", threads);
#ifdef __x86_64__
  config += fmt::format(",isa={}", isa == Isa::kBaseline ? "sse2" : name_of(isa));
#endif
  handles_->device = make_device(config);
  RTCDevice device = handles_->device.get();

  const Geometry mesh(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE));
  auto* positions = new_buffer<float>(device, mesh.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3,
                                      vertices.size());
  for (const Vertex& vertex : vertices) positions = std::copy_n(vertex.position, 3, positions);
  auto* indices = new_buffer<uint>(device, mesh.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                   triangles.size());
  for (const Triangle& triangle : triangles) indices = std::copy_n(triangle.vertex, 3, indices);
  rtcCommitGeometry(mesh.get());

  handles_->tree.reset(rtcNewScene(device));
  rtcSetSceneFlags(handles_->tree.get(), RTC_SCENE_FLAG_ROBUST);
  rtcAttachGeometry(handles_->tree.get(), mesh.get());
  rtcCommitScene(handles_->tree.get());
  check(device);
}

RayTree::~RayTree() = default;

Hit RayTree::closest_hit(const Ray& ray) const {
  RTCRayHit query{to_embree(ray), {}};
  query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
  intersect(handles_->tree.get(), query);
  return {query.hit.primID, query.ray.tfar, query.hit.u, query.hit.v};
}

bool RayTree::is_blocked(const Ray& ray) const {
  RTCRay query = to_embree(ray);
  occlude(handles_->tree.get(), query);
  return query.tfar < 0;
}

std::string embree_version() {
  static const auto version =
      rtcGetDeviceProperty(make_device("threads=1").get(), RTC_DEVICE_PROPERTY_VERSION);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace vbake::kernel
