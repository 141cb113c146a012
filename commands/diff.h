// `vbake diff` as one call: two files, or two folders of them.
#pragma once

#include <algorithm>

#include "bake/compare/compare.h"

namespace vbake {

inline constexpr const char* kDigestEnding = ".digest.json";  // marks the digests in a folder

struct DiffRequest {
  Path before;
  Path after;
  CompareOptions options;
  std::vector<Path> heat_maps;  // .png or .glb
  std::optional<Path> junit;
  std::string name{};  // what the reports call the file `after`, if not its path
};

struct FileDiff {
  std::string name;
  std::optional<Comparison> comparison;
  std::string problem;  // why there is no comparison
  bool is_bad_input = false;

  bool fails() const { return !comparison || comparison->changed(); }
};

struct DiffReport {
  std::vector<FileDiff> files;
  std::string heat_output;  // the output that the heat maps show
  double heat_scale_max = 0;

  bool changed() const { return std::ranges::any_of(files, &FileDiff::fails); }
};

// Throws BadInput, except that a bad file in a folder is reported in its FileDiff.
DiffReport diff_files(const DiffRequest& request);

struct Accepted {
  std::vector<Path> written;
  std::vector<Path> orphans;  // digests whose bake is gone; they are not removed
};

// Writes the digest of `after` to `baseline`, or one for each result of a folder. Throws BadInput.
Accepted accept_bakes(const Path& baseline, const Path& after);

std::string diff_as_junit(const std::vector<FileDiff>& files);

}  // namespace vbake
