// Chooses the vertices that an update bakes again.
#pragma once

#include "bake/scene/mesh.h"
#include "bake/settings/settings.h"

namespace vbake {

// Each has an entry for each of the asset's vertices.
struct Staleness {
  std::vector<float> drift;
  std::vector<bool> lacks_value;  // whether it has no old value that it could keep
  std::vector<float> part_noise;  // see Sensitivity::noise_of_part_at
};

// For each vertex, the share that its new value gets: 1 where it has drifted too far, and fading to
// 0 around there. `places` are from find_places.
std::vector<float> choose_new_shares(const Mesh& mesh, std::span<const uint32_t> places,
                                     const Staleness& staleness);

}  // namespace vbake
