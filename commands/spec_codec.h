// Job specs as MessagePack. Fields are stored by position, since a spec is read only by the version
// of vbake that wrote it.
#pragma once

#include <bit>
#include <nlohmann/json.hpp>

#include "bake/cull/cull_job.h"
#include "bake/settings/settings_json.h"
#include "bake/settings/settings_table.h"
#include "commands/bake_request.h"

namespace vbake {

using SpecJson = nlohmann::ordered_json;

template <class... Fields>
void unpack_fields(const SpecJson& packed, Fields&... fields) {
  size_t next = 0;
  (packed.at(next++).get_to(fields), ...);
}

template <class T>
Bytes encode_spec(const T& spec) {
  return SpecJson::to_msgpack(spec);
}

template <class T>
T decode_spec(const Bytes& bytes) {
  return SpecJson::from_msgpack(bytes).get<T>();
}

// Packs a struct that has a table of settings, row by row.
template <class T, Table (*table_of)(T&)>
struct TableCodec {
  static void to_json(SpecJson& packed, T whole) { packed = pack_table(table_of(whole)); }
  static void from_json(const SpecJson& packed, T& whole) { unpack_table(packed, table_of(whole)); }
};

}  // namespace vbake

// Lets a struct be stored in a spec. It does not compile unless every field is named.
#define VBAKE_SPEC_FIELDS(Type, ...)                                    \
  template <>                                                           \
  struct nlohmann::adl_serializer<Type> {                               \
    static void to_json(vbake::SpecJson& packed, const Type& whole) {   \
      const auto& [__VA_ARGS__] = whole;                                \
      packed = vbake::SpecJson::array({__VA_ARGS__});                   \
    }                                                                   \
    static void from_json(const vbake::SpecJson& packed, Type& whole) { \
      auto& [__VA_ARGS__] = whole;                                      \
      vbake::unpack_fields(packed, __VA_ARGS__);                        \
    }                                                                   \
  }

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(vbake::SpecJson& packed, const std::optional<T>& value) {
    if (value) packed = *value;
  }
  static void from_json(const vbake::SpecJson& packed, std::optional<T>& value) {
    value = packed.is_null() ? std::optional<T>() : packed.get<T>();
  }
};

// Meshes in memory are not stored: a job that writes outputs has its asset as a GLB.
template <>
struct nlohmann::adl_serializer<std::shared_ptr<const vbake::ImportedScene>> {
  using Meshes = std::shared_ptr<const vbake::ImportedScene>;
  static void to_json(vbake::SpecJson& /*packed*/, const Meshes& /*meshes*/) {}
  static void from_json(const vbake::SpecJson& /*packed*/, Meshes& /*meshes*/) {}
};

// Callbacks are not stored: they stay in the process that made them.
template <class Signature>
struct nlohmann::adl_serializer<std::function<Signature>> {
  static void to_json(vbake::SpecJson& /*packed*/, const std::function<Signature>& /*callback*/) {}
  static void from_json(const vbake::SpecJson& /*packed*/, std::function<Signature>& /*callback*/) {
  }
};

template <>
struct nlohmann::adl_serializer<glm::dvec3> {
  static void to_json(vbake::SpecJson& packed, const glm::dvec3& v) { packed = {v.x, v.y, v.z}; }
  static void from_json(const vbake::SpecJson& packed, glm::dvec3& v) {
    vbake::unpack_fields(packed, v.x, v.y, v.z);
  }
};

// JobPaths are not stored: each process supplies its own.
template <>
struct nlohmann::adl_serializer<vbake::JobPaths> {
  static void to_json(vbake::SpecJson& /*packed*/, const vbake::JobPaths& /*paths*/) {}
  static void from_json(const vbake::SpecJson& /*packed*/, vbake::JobPaths& /*paths*/) {}
};

template <>
struct nlohmann::adl_serializer<vbake::CacheKey> {
  static void to_json(vbake::SpecJson& packed, const vbake::CacheKey& key) {
    packed = key.entries();
  }
  static void from_json(const vbake::SpecJson& packed, vbake::CacheKey& key) {
    key = vbake::CacheKey(packed.get<vbake::CacheKey::Entries>());
  }
};

template <>
struct nlohmann::adl_serializer<vbake::Settings>
    : vbake::TableCodec<vbake::Settings, vbake::settings_table> {};

template <>
struct nlohmann::adl_serializer<vbake::ExportOptions>
    : vbake::TableCodec<vbake::ExportOptions, vbake::export_table> {};

template <>
struct nlohmann::adl_serializer<vbake::kernel::Constants> {
  using Words = std::array<uint32_t, sizeof(vbake::kernel::Constants) / sizeof(uint32_t)>;
  static void to_json(vbake::SpecJson& packed, const vbake::kernel::Constants& constants) {
    packed = std::bit_cast<Words>(constants);
  }
  static void from_json(const vbake::SpecJson& packed, vbake::kernel::Constants& constants) {
    constants = std::bit_cast<vbake::kernel::Constants>(packed.get<Words>());
  }
};

VBAKE_SPEC_FIELDS(vbake::Bounds, low, high);
VBAKE_SPEC_FIELDS(vbake::SlurmOptions, partition, account, time, memory, cpus, gpus, others);
VBAKE_SPEC_FIELDS(vbake::RunOptions, devices, kernel_dir, isa, threads, shards, work, scratch,
                  executor, jobs, retries, worker, is_worker_vbake, slurm, detach, plan_files,
                  trace, progress, waiting);
VBAKE_SPEC_FIELDS(vbake::BakeRequest, input, settings, outputs, export_options, ground_shadow,
                  ground_shadow_size, run, note, update, named_files, meshes, returns_result);
VBAKE_SPEC_FIELDS(vbake::RayVisibility, vertices, triangles);
VBAKE_SPEC_FIELDS(vbake::CullJob, settings, isa, paths, shards, scene, wanted, orbits);
