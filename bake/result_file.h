// The result of a bake as HDF5. docs/formats.md is the specification.
#pragma once

#include "bake/vertex_data.h"
#include "io/asset.h"

namespace vbake {

inline constexpr int64_t kResultFormatVersion = 1;

// How a result came to be. Each member is a JSON object.
struct ResultHeader {
  std::string settings;
  std::string provenance;
  std::string timings;
};

void write_result(const Path& path, const Asset& asset, const std::vector<glm::vec3>& albedos,
                  const VertexData& data, const ResultHeader& header);

struct PartRecord {
  std::string path;
  std::string mesh;
  std::string material;
  Range vertices;
  Range triangles;
};

struct Result {
  ResultHeader header;
  size_t vertices = 0;
  size_t triangles = 0;
  std::vector<PartRecord> parts;
  VertexData data;
  Bytes source;
};

bool is_result_file(const Path& path);

// Throws BadInput for a file that is not a result, is damaged or has a newer format.
Result read_result(const Path& path);

}  // namespace vbake
