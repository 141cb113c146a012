// A bake reduced to a few numbers for each part.
#pragma once

#include "bake/compare/neighbourhoods.h"

namespace vbake {

struct PartSummary {
  glm::dvec3 means{0};  // the means of the output's three features
  PartNoise noise;
  bool is_finite = true;
  glm::dvec3 area_means{0};  // the same by area, which another mesh of the part would have too
};

struct OutputSummary {
  std::vector<size_t> shape;
  std::string hash;
  double level = 0;  // the root mean square of the features
  std::vector<PartSummary> parts;

  int count_features() const { return shape.empty() ? 1 : 3; }
};

struct Summary {
  std::string settings;
  std::vector<std::string> paths;
  std::vector<uint32_t> vertex_counts;
  std::map<std::string, OutputSummary> outputs;
  int method_revision = 1;
  Bounds bounds{};
  std::vector<Placement> placements{};  // by part; empty in the first release's digests

  // The outputs whose neighbourhoods can be tested.
  std::vector<std::string> local_outputs{};
  std::vector<PartLight> kept_light{};  // by part, in a digest: the neighbourhoods that it keeps
};

// One side of a comparison: a result with its summary, or a digest, which is a summary alone.
struct Baseline {
  Summary summary;
  std::optional<Result> result;
};

// A part's index in the two sides of a comparison.
struct PartMatch {
  size_t before = 0;
  size_t after = 0;
};

// The means over `vertices` of the output's three features (see Output::features).
glm::dvec3 mean_features(const std::string& output, const VertexArray& array, Range vertices);

inline double largest_feature(glm::dvec3 v) {
  return std::max({v.x, v.y, v.z}, [](double a, double b) { return std::abs(a) < std::abs(b); });
}

Summary summarize(const Result& result);

}  // namespace vbake
