// The result of a bake as HDF5. docs/formats.md is the specification.
#pragma once

#include <span>

#include "bake/settings/settings.h"
#include "bake/update_basis.h"
#include "bake/vertex_data.h"
#include "io/asset.h"

namespace vbake {

inline constexpr int64_t kResultFormatVersion = 2;  // the newest

// How a result was made. Each member is the text of a JSON object.
struct ResultHeader {
  std::string settings;
  std::string provenance;
  std::string timings;
};

struct PartRecord {
  std::string path;
  std::string mesh;
  std::string material;
  Range vertices;
  Range triangles;
  glm::dmat4 world{1};
};

std::vector<PartRecord> list_part_records(const Scene& scene);

// A non-owning reference to everything that a result file holds.
struct ResultContent {
  const ResultHeader& header;
  std::span<const PartRecord> parts;
  std::span<const glm::dvec3> positions;
  std::span<const glm::vec3> normals;
  std::span<const glm::vec3> albedos;
  std::span<const glm::uvec3> triangles;
  const VertexData& data;
  const NoiseData& noise;
  std::span<const uint8_t> source;
  std::span<const NewVertex> new_vertices;
  std::span<const float> sun_light;
  const std::optional<UpdateBasis>& basis;

  // Only a refined result needs version 2, so older programs still read all others.
  int64_t format_version() const { return new_vertices.empty() ? 1 : 2; }
};

void write_result(const Path& path, const ResultContent& content);

inline constexpr const char* kResultInMemory = "the result";

struct Result {
  Path path;  // what messages call it: its file, or kResultInMemory
  ResultHeader header;
  std::vector<PartRecord> parts;
  std::vector<glm::dvec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec3> albedos;
  std::vector<glm::uvec3> triangles;
  VertexData data;
  NoiseData noise;
  Bytes source;
  std::vector<NewVertex> new_vertices;
  // The sun's share of `illumination_lights`, if there are other lights in no group.
  std::vector<float> sun_light;
  std::optional<UpdateBasis> basis;  // the first release wrote neither of these

  ResultContent content() const {
    return {header, parts, positions, normals,      albedos,   triangles,
            data,   noise, source,    new_vertices, sun_light, basis};
  }
};

bool is_result_file(const Path& path);

// Throws BadInput for a file that is not a result, is damaged or has a newer format.
Result read_result(const Path& path);

// The asset in the state that was baked, and the settings that affect its appearance.
struct Restored {
  Asset asset;
  Settings looks;
};

// Throws BadInput.
Restored restore_asset(const Result& result);

}  // namespace vbake
