// How much a change of light matters at a vertex: its share of the light that was baked there, in
// the output where that share is largest.
#pragma once

#include <valarray>

#include "bake/result/result_file.h"

namespace vbake {

// An amount of each kind of light, by its brightest colour, in the order of LightKind.
using Flux = std::valarray<float>;

// After these come the groups of lights.
enum LightKind : size_t { kOpenness, kWhiteSkyLight, kSkyLight, kFirstGroupLight };

class Sensitivity {
 public:
  // `result` must have each of `settings`' traced datasets, the sun's too.
  Sensitivity(const Result& result, const Settings& settings,
              const std::vector<std::string>& groups);

  Flux no_flux() const;

  float weigh(const Flux& flux, uint32_t vertex) const {
    return weigh(flux, &inverses_[vertex * channels()]);
  }

  // As `weigh`, where there is the usual amount of light.
  float weigh_anywhere(const Flux& flux) const { return weigh(flux, usual_inverses_.data()); }

  // The noise of the mean over the vertex's part, as a share of that part's light.
  float noise_of_part_at(uint32_t vertex) const { return part_noise_[vertex]; }

 private:
  size_t channels() const { return usual_inverses_.size(); }
  float weigh(const Flux& flux, const float* inverses) const;

  // Returns the amount that the darkest vertices count as.
  float add_amounts(size_t channel, std::span<const float> amounts);
  void add_part_noise(const Result& result, const std::string& name, std::span<const float> amounts,
                      float darkest);

  std::vector<float> usual_inverses_;  // by channel
  std::vector<float> inverses_;    // of the light, by vertex and channel; 0 where no output has it
  std::vector<float> part_noise_;  // by vertex
};

}  // namespace vbake
