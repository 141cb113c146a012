// Did a bake change? docs/regression.md has the tests and their reasons.
#pragma once

#include <set>

#include "bake/compare/summary.h"

namespace vbake {

// Any tolerance, or `exact`, replaces the test against the noise.
struct CompareOptions {
  std::set<std::string> outputs;  // all, if it is empty
  bool exact = false;
  std::optional<double> max_rmse;
  std::optional<double> max_bias;
  std::optional<double> max_p99;
  std::optional<double> max_error;

  bool has_tolerance() const { return max_rmse || max_bias || max_p99 || max_error; }
};

// Of the differences at vertices, which a digest does not have.
struct Errors {
  double rmse = 0;
  double p99 = 0;
  double max = 0;
  std::string max_part;
  uint32_t max_vertex = 0;  // in its part
  glm::dvec3 max_position{0};
};

struct Difference {
  std::string output;
  std::optional<std::string> part;  // or else the whole asset
  bool remeshed = false;
  double bias = 0;  // the mean of new less old, for the feature where that is largest
  std::optional<Errors> errors;
  double score = 0;  // as a share of what is allowed
  std::string test;  // the one that gave the score

  bool fails() const { return score > 1; }
};

struct SettingChange {
  std::string key;
  std::string before;  // as JSON; null where it is not set
  std::string after;
};

struct Comparison {
  std::vector<SettingChange> settings;
  std::vector<std::string> added_parts;
  std::vector<std::string> removed_parts;
  std::vector<std::string> unmatched_outputs;  // that one lacks, or has with other bands
  std::vector<Difference> outputs;
  std::vector<Difference> parts;  // the worst first
  bool identical = true;
  VertexData
      vertex_errors;  // the largest at each of the new bake's vertices, unless there is a digest

  bool changed() const;
};

// A result or, without one, a digest.
struct Baseline {
  Summary summary;
  std::optional<Result> result;
};

// By the extension. Throws BadInput.
Baseline load_baseline(const Path& path);
Baseline load_whole_baseline(const Path& result);

// Throws BadInput for options that these two cannot meet.
Comparison compare(const Baseline& before, const Baseline& after, const CompareOptions& options);

}  // namespace vbake
