// Vertices added to a scene, which leave its shape as it is.
#pragma once

#include <glm/common.hpp>

#include "io/scene.h"

namespace vbake {

// In a refined scene, each part has its own vertices first, and then its new ones.
struct Refinement {
  std::vector<NewVertex> vertices;    // in ascending order
  std::vector<glm::uvec3> triangles;  // all of the refined scene's, or none if it has no new vertex
};

// Throws BadInput if the refinement is not one of this scene.
void apply_refinement(const Refinement& refinement, Scene& scene);

// Two triangles give the very same number on an edge that they share, whatever the order of their
// corners, and equal values stay equal.
double interpolate(glm::dvec3 values, glm::dvec3 weights);

}  // namespace vbake
