// Puts an update's values together, from the earlier result's and the excerpt's.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Sources {
  std::span<const uint32_t> twins;       // by vertex, in the earlier result
  std::span<const float> new_shares;     // by vertex
  std::span<const uint32_t> in_excerpt;  // the excerpt's vertices
  std::span<const Part> parts;
};

// `data` and `noise` come with the excerpt's datasets, and leave with the whole asset's. Those that
// the excerpt lacks are carried over.
void merge_with_earlier(const Result& earlier, const Sources& sources, VertexData& data,
                        NoiseData& noise);

// Gives each vertex its twin's `width` values, or zeros.
std::vector<float> carry_over(std::span<const float> values, std::span<const uint32_t> twins,
                              size_t width = 1);

}  // namespace vbake
