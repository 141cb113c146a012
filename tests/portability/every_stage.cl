// Calls every stage of the light transport from device code. It is compiled, and never run.
#include "kernels/budget.h"
#include "kernels/gather.h"

#ifdef __CUDACC__
using namespace vbake::kernel;
#define ENTRY __global__
#else
#define ENTRY __kernel
#endif

ENTRY void every_stage(VB_GLOBAL const Vertex* vertices, VB_GLOBAL const Triangle* triangles,
                       VB_GLOBAL const Vec4* albedos, VB_GLOBAL const uint* sobol,
                       VB_GLOBAL const Patch* patch, VB_GLOBAL const Spread* spread,
                       VB_GLOBAL const Hit* hits, VB_GLOBAL Link* link, VB_GLOBAL float* drift,
                       VB_GLOBAL Vec4* sums, VB_GLOBAL Vec4* rows) {
  const World world = {vertices, triangles, albedos, sobol, vec3(0, 1, 0), vec3(1, 1, 1), 0,
                       true,     true,      9,       3};
  const uint columns = column_count(&world);
  const float need = site_need(sums[0]);
  LightPath path = start_path(&world, patch, 0, patch_samples(patch, vec3(need, need, need), 64));
  tally_start(&path, 9, drift);
  Ray ray;
  const float cosine = aim_at_sun(&world, &path, &ray);
  tally_sun(&path, 0, cosine, columns, sums);
  ray = aim_path(&world, &path);
  const Hit hit = hits[0];
  uint target = 0;
  const Outcome outcome = advance_path(&world, &path, &ray, &hit, 0, &target);
  tally_sky(&path, 0, 9, columns, sums);
  sums[0] = pilot_moments(path_signal(&path, outcome, 0) + sun_signal(&path, cosine), 1);
  *link = make_link(&path, 0, target);
  gather_link(link, rows, columns, sums);
  spread_sums(spread, sums, columns, rows);
  remove_drift(drift, 9, rows);
}
