// Tests whether a bake has changed. docs/regression.md has the tests and their reasons.
#pragma once

#include <set>

#include "bake/compare/local_changes.h"

namespace vbake {

// Any tolerance, or `exact`, replaces the test against the noise.
struct CompareOptions {
  std::set<std::string> outputs;  // empty to compare all outputs
  bool exact = false;
  std::optional<double> max_rmse;
  std::optional<double> max_bias;
  std::optional<double> max_p99;
  std::optional<double> max_error;
  bool allow_moves = false;

  bool tests_noise() const { return !exact && !has_tolerance(); }
  bool has_tolerance() const { return max_rmse || max_bias || max_p99 || max_error; }
};

// Statistics of the per-vertex differences. A comparison with a digest has none.
struct Errors {
  double rmse = 0;
  double p99 = 0;
  double max = 0;
  std::string max_part;
  uint32_t max_vertex = 0;  // counted from the first vertex of `max_part`
  glm::dvec3 max_position{0};
};

struct Difference {
  std::string output;
  std::optional<std::string> part;  // unset for the whole asset
  bool remeshed = false;
  double bias = 0;  // the mean of new minus old, for the feature where that is largest
  std::optional<Errors> errors;
  double score = 0;  // the difference as a share of what is allowed
  std::string test;  // the name of the test that gave the score
  std::optional<LocalChange> local{};
  std::vector<float> heat{};  // see LocalTest

  bool fails() const { return score > 1; }
};

struct SettingChange {
  std::string key;
  std::string before;  // as JSON; null where it is not set
  std::string after;
};

struct Comparison {
  std::array<int, 2> method_revisions{};  // before and after
  std::vector<SettingChange> settings;
  std::vector<std::string> added_parts;
  std::vector<std::string> removed_parts;
  std::vector<std::string> unmatched_outputs;  // missing from one bake, or with different bands
  std::vector<Difference> outputs;
  std::vector<Difference> parts;  // the worst first
  double asset_size = 0;          // the new one's diagonal, if it is known
  Moves moves;
  bool lacks_neighbourhoods = false;  // though they were to be tested
  bool identical = true;
  // The largest error at each of the new bake's vertices. Empty if either side is a digest.
  VertexData vertex_errors;

  bool changed() const;
};

// `load_baseline` reads a .json as a digest and any other file as a result; `load_result_baseline`
// reads only results. Both throw BadInput.
Baseline load_baseline(const Path& path);
Baseline load_result_baseline(const Path& result);

// Throws BadInput if the options conflict, or ask for data that the two baselines lack.
Comparison compare(const Baseline& before, const Baseline& after, const CompareOptions& options);

}  // namespace vbake
