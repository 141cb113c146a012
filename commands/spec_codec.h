// Orders as MessagePack. Fields go by position, since only the version that wrote one may read it.
#pragma once

#include <nlohmann/json.hpp>

#include <bit>
#include "commands/bake_workload.h"

namespace vbake {

template <class... Fields>
void unpack_fields(const nlohmann::json& packed, Fields&... fields) {
  size_t next = 0;
  (packed.at(next++).get_to(fields), ...);
}

template <class T>
Bytes encode_order(const T& order) {
  return nlohmann::json::to_msgpack(order);
}

template <class T>
T decode_order(const Bytes& order) {
  return nlohmann::json::from_msgpack(order).get<T>();
}

}  // namespace vbake

// It does not compile unless every field is named.
#define VBAKE_ORDER_FIELDS(Type, ...)                                  \
  template <>                                                          \
  struct nlohmann::adl_serializer<Type> {                              \
    static void to_json(nlohmann::json& packed, const Type& whole) {   \
      const auto& [__VA_ARGS__] = whole;                               \
      packed = nlohmann::json::array({__VA_ARGS__});                   \
    }                                                                  \
    static void from_json(const nlohmann::json& packed, Type& whole) { \
      auto& [__VA_ARGS__] = whole;                                     \
      vbake::unpack_fields(packed, __VA_ARGS__);                       \
    }                                                                  \
  }

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& packed, const std::optional<T>& value) {
    if (value) packed = *value;
  }
  static void from_json(const json& packed, std::optional<T>& value) {
    value = packed.is_null() ? std::optional<T>() : packed.get<T>();
  }
};

// Its content is in the scene's file, and callbacks stay behind.
template <class T>
struct nlohmann::adl_serializer<vbake::InputFile<T>> {
  static void to_json(json& packed, const vbake::InputFile<T>& file) { packed = file.name; }
  static void from_json(const json& packed, vbake::InputFile<T>& file) { packed.get_to(file.name); }
};

template <class Signature>
struct nlohmann::adl_serializer<std::function<Signature>> {
  static void to_json(json& /*packed*/, const std::function<Signature>& /*callback*/) {}
  static void from_json(const json& /*packed*/, std::function<Signature>& /*callback*/) {}
};

template <>
struct nlohmann::adl_serializer<glm::dvec3> {
  static void to_json(json& packed, const glm::dvec3& v) { packed = {v.x, v.y, v.z}; }
  static void from_json(const json& packed, glm::dvec3& v) {
    vbake::unpack_fields(packed, v.x, v.y, v.z);
  }
};

template <>
struct nlohmann::adl_serializer<vbake::kernel::Constants> {
  using Words = std::array<uint32_t, sizeof(vbake::kernel::Constants) / sizeof(uint32_t)>;
  static void to_json(json& packed, const vbake::kernel::Constants& constants) {
    packed = std::bit_cast<Words>(constants);
  }
  static void from_json(const json& packed, vbake::kernel::Constants& constants) {
    constants = std::bit_cast<vbake::kernel::Constants>(packed.get<Words>());
  }
};

VBAKE_ORDER_FIELDS(vbake::Pose, path, axis, degrees, pivot, translation);
VBAKE_ORDER_FIELDS(vbake::AssetState, scene, variant, animation, time, poses);
VBAKE_ORDER_FIELDS(vbake::LoadOptions, root, state, z_up, crease_degrees);
VBAKE_ORDER_FIELDS(vbake::Sun, direction, color);
VBAKE_ORDER_FIELDS(vbake::Ground, height, albedo);
VBAKE_ORDER_FIELDS(vbake::Rule, origin, paths, meshes, materials, casts, receives, occludes, glass,
                   albedo, max_distance, emit, group, sample_factor, lods, spin, axle, hub);
VBAKE_ORDER_FIELDS(vbake::Resolution, width, height);
VBAKE_ORDER_FIELDS(vbake::CullSettings, resolution, display, occluder_budget, views, orbit);
VBAKE_ORDER_FIELDS(vbake::Settings, samples, bounces, bands, fit, outputs, seed, sky, sky_picture,
                   sky_rotation, sky_intensity, sun, ground, emissive, lamps, glass, albedo,
                   max_distance, rules, blockers, cull);
VBAKE_ORDER_FIELDS(vbake::ExportOptions, attributes, transfer, quantize, space, axes, color,
                   color_channel, uv, first_uv, flip_v);
VBAKE_ORDER_FIELDS(vbake::SlurmOptions, partition, account, time, memory, cpus, gpus, others);
VBAKE_ORDER_FIELDS(vbake::RunOptions, devices, kernel_dir, isa, threads, shards, work, scratch,
                   executor, jobs, retries, worker, slurm, detach, plan_files, trace, progress);
VBAKE_ORDER_FIELDS(vbake::BakeRequest, input, load, sky, views, blockers, settings, outputs,
                   export_options, ground_shadow, ground_shadow_size, run, note);
VBAKE_ORDER_FIELDS(vbake::BakeJob, settings, isa, work, scratch, shards, scene, constants,
                   group_names, device_identity);
VBAKE_ORDER_FIELDS(vbake::DeviceChoice, names, kernel_dir, label, identity, is_by_kind);
VBAKE_ORDER_FIELDS(vbake::Delivery, request, source_key);
VBAKE_ORDER_FIELDS(vbake::RayVisibility, vertices, triangles);
VBAKE_ORDER_FIELDS(vbake::CullJob, settings, isa, work, scratch, shards, scene, wanted, orbits);
VBAKE_ORDER_FIELDS(vbake::BakeOrder, subject, job, devices, cull, delivery);
