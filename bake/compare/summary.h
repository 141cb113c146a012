// A bake reduced to a few numbers for each part. As a file it is a digest: a baseline small enough
// to commit.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

inline constexpr int kDigestFormatVersion = 1;

struct PartSummary {
  glm::dvec3 means{0};  // the means of the output's three features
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
  int method_revision = 1;
};

// The means over `vertices` of the output's three features (see Output::features).
glm::dvec3 mean_features(const std::string& output, const VertexArray& array, Range vertices);

Summary summarize(const Result& result);

bool is_digest_file(const Path& path);

// Throws BadInput if `output` is an existing digest file.
void refuse_to_overwrite_digest(const Path& output);

// Both throw BadInput: encoding for a value that is not finite, and decoding for invalid text.
std::string encode_digest(const Summary& summary);
Summary decode_digest(std::string_view text);

}  // namespace vbake
