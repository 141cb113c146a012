#pragma once

#include "bake/compare/compare.h"

namespace vbake {

// How much one output has changed at each of the new bake's vertices.
struct Heat {
  std::vector<float> values;
  double top = 0;  // the value that is drawn yellow
  // Where the output fails against its noise, all that the noise explains is left out.
  bool is_beyond_noise = false;
};

// The comparison must be of two results that both have the output.
Heat measure_heat(const Comparison& comparison, const Baseline& after, const std::string& output);

// The result's mesh as a .png or a .glb, by the path's extension: grey-blue where the heat is zero,
// through red, to yellow.
Bytes encode_heat_map(const Path& path, const Result& result, const Heat& heat);

}  // namespace vbake
