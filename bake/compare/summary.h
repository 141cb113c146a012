// A bake in a few numbers for each part. Stored, it is a digest: a baseline small enough to commit.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

inline constexpr int kDigestFormatVersion = 1;

struct PartSummary {
  glm::dvec3 means{0};  // of the output's features
  PartNoise noise;
  bool is_finite = true;
};

struct OutputSummary {
  std::vector<size_t> shape;
  std::string hash;
  double level = 0;  // the root mean square of the features
  std::vector<PartSummary> parts;
};

struct Summary {
  std::string settings;
  std::vector<std::string> paths;
  std::vector<uint32_t> vertex_counts;
  std::map<std::string, OutputSummary> outputs;
};

// The means over some vertices of the output's three features, which its row in the table names.
glm::dvec3 mean_features(const std::string& output, const VertexArray& array, Range vertices);

Summary summarize(const Result& result);

bool is_digest_file(const Path& path);

// Throws BadInput if this output would replace a baseline.
void refuse_to_overwrite_digest(const Path& output);

// Both throw BadInput: the first for a value that is not finite.
std::string encode_digest(const Summary& summary);
Summary decode_digest(std::string_view text);

}  // namespace vbake
