// Sums of a patch's samples, and how they become the rows of its sites.
//
// A patch has three rows of sums at each depth, one for each corner, weighted by its hat function.
// On a GPU each path has one row of its own instead, and is weighted when the rows are added up.
// On a wheel, directions are those that the wheel sees, so that they stay right as it turns.
#ifndef VBAKE_KERNELS_TRANSPORT_TALLY_H
#define VBAKE_KERNELS_TRANSPORT_TALLY_H

#include "kernels/transport/corner_rows.h"
#include "kernels/transport/octahedron.h"
#include "kernels/transport/path.h"
#include "kernels/transport/sh.h"

VB_BEGIN_KERNEL

VB_FUNCTION void add_sample(const World* world, const LightPath* path, Vec4 light,
                            VB_GLOBAL Vec4* sum) {
#ifdef VB_ON_GPU
  *sum = *sum + light;
#else
  add_to_corners(path->hats, light, world->constants.row.columns, sum);
#endif
}

// The SH basis in the path's direction.
VB_FUNCTION void evaluate_path_sh(const World* world, const LightPath* path, float* sh) {
  evaluate_sh(spin_vector(world, path, path->direction, -1.0F), world->constants.row.coefficients,
              sh);
}

// How far each sampled Y_k is from its exact mean: the error that the path's first direction would
// give under an open sky. The first has none, and is left out.
VB_FUNCTION void measure_sh_error(const World* world, const LightPath* path, const float* sh,
                                  float* errors) {
  const uint coefficients = world->constants.row.coefficients;
  float exact[VB_MAX_COEFFICIENTS];
  evaluate_sh(spin_vector(world, path, path->normal, -1.0F), coefficients, exact);
  // The lobes of two sides cancel in the odd bands, of which only the first has a lobe.
  const float one_sided = path->has_both_sides != 0 ? 0.0F : 1.0F;
  for (uint k = 1; k < coefficients; ++k)
    errors[k - 1] = sh[k] - (k < 4 ? one_sided : 1.0F) * cosine_lobe(k) * exact[k];
}

// `sums` has a row for each corner, with one float for each coefficient.
VB_FUNCTION void tally_sh_error(uint coefficients, Vec3 hats, const float* errors,
                                VB_GLOBAL float* sums) {
  for (size_t k = 1; k < coefficients; ++k) sums[k] += hats.x * errors[k - 1];
  for (size_t k = 1; k < coefficients; ++k) sums[coefficients + k] += hats.y * errors[k - 1];
  for (size_t k = 1; k < coefficients; ++k) sums[2 * coefficients + k] += hats.z * errors[k - 1];
}

VB_FUNCTION void tally_hats(const LightPath* path, HatSums* sums) {
  const Vec3 w = path->hats;
  const float hats[3] = {w.x, w.y, w.z};
  for (uint corner = 0; corner < 3; ++corner) {
    sums->hats[corner] += hats[corner];
    sums->pairs[corner] += hats[corner] * hats[(corner + 1) % 3];
    sums->imbalances[corner] += hats[corner] * path->half_sign;
  }
}

// A sample for a light's column, with its square in w. The square is clamped so sums stay finite.
VB_FUNCTION Vec4 with_square(Vec3 light) {
  const float level = smaller(max_component(light), 1e15F);
  return with_w(light, level * level);
}

VB_FUNCTION void tally_difference(const World* world, const LightPath* path, uint column,
                                  Vec4 light, VB_GLOBAL Vec4* sums) {
  add_sample(world, path, light * path->half_sign,
             &sums[difference_of_light(&world->constants.row, column)]);
}

// Takes out of a sky picture's differences what the control variate will take out of its light.
VB_FUNCTION void discount_smooth_sky(const World* world, const LightPath* path, const float* errors,
                                     VB_GLOBAL Vec4* sums) {
  Vec3 excess = grey(0.0F);
  for (uint k = 1; k < world->constants.row.coefficients; ++k)
    excess = excess + rgb_of(world->sky_map_sh[k]) * errors[k - 1];
  tally_difference(world, path, world->constants.row.sky,
                   with_w(excess * path->throughput * -1.0F, 0.0F), sums);
}

// Adds light that reaches the path's end from `direction`. `column` is VB_NONE for a plain sky.
VB_FUNCTION void tally_light(const World* world, const LightPath* path, uint column, Vec3 light,
                             Vec3 direction, VB_GLOBAL Vec4* sums) {
  const Vec3 carried = light * path->throughput;
  if (column != VB_NONE) {
    add_sample(world, path, with_square(carried), &sums[column]);
    tally_difference(world, path, column, with_w(carried, 0.0F), sums);
  }
  if (world->constants.row.directional == VB_NONE) return;
  const Vec3 first = path->depth == 0 ? direction : path->first_direction;
  float sh[4];
  evaluate_sh(spin_vector(world, path, first, -1.0F), 4, sh);
  for (uint k = 1; k < 4; ++k)
    add_sample(world, path, with_w(carried * sh[k], 0.0F),
               &sums[world->constants.row.directional + k - 1]);
}

VB_FUNCTION void tally_transfer(const World* world, const LightPath* path, const float* sh,
                                Vec4 light, VB_GLOBAL Vec4* sums) {
  const RowLayout* row = &world->constants.row;
#ifdef VB_ON_GPU
  for (uint k = 0; k < row->coefficients; ++k) add_sample(world, path, light * sh[k], &sums[k]);
#else
  add_multiples_to_corners(path->hats, light, sh, row->coefficients, row->columns, sums);
#endif
  tally_difference(world, path, 0, light * VB_SH_CONSTANT, sums);
}

// Adds a patch's three rows of sums to the rows of its block.
VB_FUNCTION void add_patch_to_sites(VB_GLOBAL const PatchWeights* weights,
                                    VB_GLOBAL const Vec4* sums, uint columns,
                                    VB_GLOBAL Vec4* rows) {
  for (size_t corner = 0; corner < 3; ++corner) {
    add_to_row(sums + corner * columns, weights->scale[corner], columns,
               rows + (size_t)weights->site[corner] * columns);
  }
}

// A control variate: takes a site's mean SH error out of its direct light, as far as the site is
// open. An open surface then has the exact SH of its cosine, and so no mottling under any sky.
VB_FUNCTION void apply_control_variate(const World* world, const float* sh_error, bool spinning,
                                       VB_GLOBAL Vec4* row) {
  const RowLayout* layout = &world->constants.row;
  const Vec4 open = row[0] * (1.0F / VB_SH_CONSTANT);
  for (uint k = 1; k < layout->coefficients; ++k) {
    const Vec4 excess = open * -sh_error[k];
    row[k] = row[k] + excess;
    if (layout->sky != VB_NONE) {
      if (!spinning) row[layout->sky] = row[layout->sky] + excess * world->sky_map_sh[k];
    } else if (layout->directional != VB_NONE && k < 4) {
      const Vec4 sky = with_w(sky_color_of(&world->constants), 0.0F);
      row[layout->directional + k - 1] = row[layout->directional + k - 1] + excess * sky;
    }
  }
}

// Where the halves are unequal, their difference holds some of the light. This takes that out.
VB_FUNCTION void balance_row(const RowLayout* layout, float imbalance, VB_GLOBAL Vec4* row) {
  for (uint i = 0; i < count_differences(layout); ++i) {
    Vec4 light = row[light_of_difference(layout, i)];
    if (i > 0) light.w = 0.0F;  // it holds squares
    row[layout->first_difference + i] = row[layout->first_difference + i] + light * -imbalance;
  }
}

VB_END_KERNEL

#endif
