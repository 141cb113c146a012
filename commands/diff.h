// `vbake diff` as one call: two files, or two folders of them.
#pragma once

#include "bake/compare/compare.h"

namespace vbake {

inline constexpr const char* kDigestEnding = ".digest.json";  // in a folder

struct DiffRequest {
  Path before;
  Path after;
  CompareOptions options;
  std::vector<Path> heat_maps;  // .png or .glb
  std::optional<Path> junit;
};

struct FileDiff {
  std::string name;
  std::optional<Comparison> comparison;
  std::string problem;  // why there is none
  bool is_bad_input = false;

  bool fails() const { return !comparison || comparison->changed(); }
};

struct DiffReport {
  std::vector<FileDiff> files;
  std::string heat_output;  // what the heat maps show
  double heat_top = 0;
};

// Throws BadInput, though not for one file of a folder.
DiffReport diff_files(const DiffRequest& request);

struct Accepted {
  std::vector<Path> written;
  std::vector<Path> orphans;  // digests that have no bake any more, which are left alone
};

// Writes the digest of `after` to `baseline`, or one for each result of a folder. Throws BadInput.
Accepted accept_bakes(const Path& baseline, const Path& after);

std::string describe_failure(const Difference& difference);
std::string diff_as_junit(const std::vector<FileDiff>& files);

}  // namespace vbake
