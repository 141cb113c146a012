// Calls all of the light transport from device code. It is compiled, and never run.
#include "kernels/gather.h"
#include "kernels/seen.h"

#ifdef __CUDACC__
using namespace vbake::kernel;
#define ENTRY __global__
#else
#define ENTRY __kernel
#endif

ENTRY void every_stage(Constants is, VB_GLOBAL const Patch* patch, VB_GLOBAL const Spread* spread,
                       VB_GLOBAL Link* link, VB_GLOBAL float* drift, VB_GLOBAL Vec4* sums,
                       VB_GLOBAL Vec4* rows) {
  const World world = {is};
  const uint index = patch_samples(patch, grey(site_need(sums[0])), 64);
  LightPath path =
      start_path(&world, world.triangles, patch_point(&world, patch, 0, index), 0, index);
  tally_start(&world, &path, drift);
  uint target = VB_NONE;
  while (extend_path(&world, &path, sums, &target)) {
  }
  sums[0] = pilot_moments(&path);
  *link = make_link(&world, &path, 0, target);
  gather_link(&is, link, rows, sums);
  spread_sums(spread, sums, is.row.columns, rows);
  remove_drift(&world, drift, false, rows);
}
