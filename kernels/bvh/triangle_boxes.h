#pragma once

#include <array>
#include <glm/vec3.hpp>

#include "kernels/bvh/embree.h"
#include "kernels/bvh/tracer.h"

namespace vbake::kernel {

using Corners = std::array<glm::vec3, 3>;

Corners corners_of(const Geometry& geometry, uint t);

// In doubles, so that even a sliver's plane is exact to a float's precision.
glm::dvec3 area_vector_of(const Corners& corners);

// The normal that a tree's leaf holds. A CPU and a GPU need the same bits of it, to agree on a hit.
glm::vec3 leaf_normal_of(const Corners& corners);

float largest_coordinate(const Corners& corners);

// A padded box for each of the casting's triangles that has an area.
std::vector<RTCBuildPrimitive> list_triangle_boxes(const Geometry& geometry, Casting casting,
                                                   int threads);

// Bounds what the triangle has inside `box`, on each side of a plane across `axis`. A side
// with nothing gets a sliver: Embree counts on both, and aborts if a node's child turns out empty.
std::array<RTCBounds, 2> split_triangle(const Corners& corners, const RTCBuildPrimitive& box,
                                        glm::length_t axis, float place);

}  // namespace vbake::kernel
