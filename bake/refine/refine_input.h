#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

struct RefinedPart {
  uint32_t levels = 0;   // of detail, that it is drawn in
  float factor = 1;      // what the part's error counts for; 0 leaves it as it is
  float resolution = 0;  // in kernel space: finer detail may be lost in the floats of its file
};

// What an update lets a refinement do to a source triangle.
enum class SourceUse : uint8_t {
  kRefined,
  kFollows,  // its error does not count, but an edge that it shares may be split
  kHeld
};

// What the choice of new vertices needs to know of an asset.
struct RefineInput {
  KernelScene scene;
  std::vector<glm::uvec3> triangles;  // the asset's, those with no area too
  std::vector<RefinedPart> parts;
  std::vector<SourceUse> uses{};  // by triangle; empty unless it is for an update

  SourceUse use_of(uint32_t source) const {
    return uses.empty() ? SourceUse::kRefined : uses[source];
  }

  uint32_t part_of(uint32_t vertex) const {
    return scene.mesh.surface_parts[scene.mesh.vertex_surfaces[vertex]];
  }
};

struct RefineOptions {
  uint32_t budget = 0;           // the most vertices to add
  glm::dvec3 sky{0};             // the radiance of a sky with no picture
  bool does_light_count = true;  // or only occlusion
  // Only the surface fit ignores what is hidden. For the others, that must be cut off from the
  // rest.
  bool does_hidden_count = false;
  kernel::Isa isa = kernel::Isa::kBaseline;
};

// `scene` is the asset, as prepare_scene makes it.
RefineInput prepare_refinement(const Scene& asset, KernelScene scene, const Settings& settings);

}  // namespace vbake
