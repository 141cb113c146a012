// Shapes whose light is known in closed form. Each add_ function adds a part and returns its index.
#pragma once

#include <span>

#include "io/scene.h"

namespace vbake::test {

using glm::dvec3;

inline constexpr dvec3 kX{1, 0, 0};
inline constexpr dvec3 kY{0, 1, 0};
inline constexpr dvec3 kZ{0, 0, 1};

// `u` and `v` reach from the centre to the edges. The rectangle faces along u x v.
size_t add_rectangle(Scene& scene, dvec3 centre, dvec3 u, dvec3 v, dvec3 albedo, int cells = 1);

size_t add_square(Scene& scene, dvec3 centre, dvec3 normal, double half_side, dvec3 albedo,
                  int cells = 1);

// A probe is a black square that is too small to change the light.
size_t add_probe(Scene& scene, dvec3 centre, dvec3 normal);

enum class Facing { kOut, kIn };

// The box has hard edges. Without a lid, it is open towards +Y.
size_t add_box(Scene& scene, dvec3 centre, dvec3 half_size, dvec3 albedo, Facing facing,
               int cells = 1, bool lid = true);

// A unit sphere with smooth normals. `opening` is the share of its area that is cut away at +Y.
size_t add_sphere(Scene& scene, dvec3 albedo, Facing facing, int rings, double opening = 0);

// Moves the inner vertices of a square that faces along Y, so that no two triangles are alike.
void roughen(Scene& scene, size_t part, int cells);

void transform(Scene& scene, const glm::dmat4& matrix);

// A floor, a coloured box on it and a shelf over it: shadows, bounces and contact.
Scene make_still_life();

// The length of the edges, by exact position, that no other runs back along.
double open_length_of(std::span<const dvec3> p, std::span<const glm::uvec3> triangles);

// The form factor from a point to a parallel square centred in front of it.
double square_form_factor(double half_side, double distance);

}  // namespace vbake::test
