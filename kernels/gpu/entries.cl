// The entry points of a GPU, for OpenCL and for CUDA. No two threads add to one sum, and each adds
// in a fixed order, so the bits do not depend on how work is split into launches.
#include "kernels/bvh/wide_traversal.h"
#include "kernels/transport/gather.h"
#include "kernels/transport/survey.h"

#ifdef __CUDACC__
using namespace vbake::kernel;
#define ENTRY extern "C" __global__ __launch_bounds__(VB_GROUP_SIZE) void
#define THREAD (blockIdx.x * VB_GROUP_SIZE + threadIdx.x)
#define TAKE_SLOTS atomicAdd
#else
#define ENTRY __kernel __attribute__((reqd_work_group_size(VB_GROUP_SIZE, 1, 1))) void
#define THREAD ((uint)get_global_id(0))
#define TAKE_SLOTS atomic_add
#endif

#define IN(type) VB_GLOBAL const type*
#define OUT(type) VB_GLOBAL type*

#define WORLD_PARAMETERS                                                                          \
  Constants is, uint has_views, IN(WideNode) nodes, IN(LeafTriangle) leaves, IN(Vertex) vertices, \
      IN(VertexPaint) paint, IN(Triangle) triangles, IN(Surface) surfaces, IN(Texture) textures,  \
      IN(uint) texels, IN(float) linear_of_srgb, IN(Wheel) wheels, IN(LightGroup) groups,         \
      IN(Lamp) lamps, IN(uint) emitters, IN(EmitterNode) emitter_nodes, IN(Vec4) sky_map,         \
      IN(Vec4) sky_map_sh, IN(SkySpot) sky_spots, IN(uint) sobol

#define DECLARE_WORLD                                                                            \
  const struct Trees trees = {nodes, leaves, surfaces, has_views};                               \
  const World world = {is,       &trees,        vertices,       paint,      triangles, surfaces, \
                       textures, texels,        linear_of_srgb, wheels,     groups,    lamps,    \
                       emitters, emitter_nodes, sky_map,        sky_map_sh, sky_spots, sobol}

VB_FUNCTION void clear_sums(OUT(Vec4) sums, uint count) {
  for (uint i = 0; i < count; ++i) sums[i] = splat(0.0F);
}

ENTRY clear(uint count, OUT(Vec4) sums) {
  if (THREAD < count) sums[THREAD] = splat(0.0F);
}

// Here a chore's first and count are of points.
ENTRY try_points(uint count, WORLD_PARAMETERS, IN(Patch) patches, IN(Chore) chores,
                 OUT(ChoreResult) results) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const Chore chore = chores[THREAD];
  IN(Patch) patch = &patches[chore.patch];
  ChoreResult result = {0, 0, 0, 0};
  for (uint i = 0; i < chore.count; ++i) {
    const Vec3 at = patch_point(&world, patch, chore.seed, chore.first + i);
    if (keeps_point(&world, patch, at, chore.seed, chore.first + i, &result.rays))
      result.kept |= 1U << i;
  }
  results[THREAD] = result;
}

// The point that a chore's sample starts from.
VB_FUNCTION uint point_of_sample(const Chore* chore, uint sample) {
  if (chore->kept == 0) return chore->first + sample;
  uint point = 0;
  for (uint skip = sample / VB_SAMPLES_PER_POINT; ((chore->kept >> point) & 1U) == 0 || skip-- > 0;)
    ++point;
  return chore->first_point + point;
}

// One loop takes a step of whichever path is under way, so that a thread whose path has ended
// starts its next while its neighbours bounce on.
ENTRY trace_chores(uint count, WORLD_PARAMETERS, IN(Patch) patches, IN(Chore) chores,
                   uint sheet_size, uint first_sum, OUT(Vec4) sheets, OUT(ChoreResult) results,
                   OUT(uint) link_count, OUT(DeepLink) links) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const Chore chore = chores[THREAD];
  IN(Patch) patch = &patches[chore.patch];
  OUT(Vec4) sheet = sheets + (size_t)THREAD * sheet_size;
  ChoreResult result = {0, 0, 0, 0};
  Overlap overlap = {{0, 0, 0}, 0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
  DeepLink found[VB_CHORE_SAMPLES];
  LightPath path;
  bool under_way = false;
  for (uint sample = 0; sample < chore.count;) {
    if (!under_way) {
      const Vec3 at = patch_point(&world, patch, chore.seed, point_of_sample(&chore, sample));
      path = start_path(&world, &triangles[patch->triangle], at, chore.seed, chore.first + sample);
      tally_start(&world, &path, (OUT(float))(sheet + VB_SHEET_DRIFT));
    }
    uint target = VB_NONE;
    under_way =
        extend_path(&world, &path, sheet + first_sum + path.depth * 3 * is.row.columns, &target);
    if (under_way) continue;
    if (target != VB_NONE) {
      found[result.links].link = make_link(&world, &path, 0, target);
      found[result.links++].depth = path.depth;
    }
    add_to_corners(corner_weights(path.place[0], path.place[1]), pilot_moments(&path), 1, sheet);
    tally_overlap(&path, &overlap);
    result.rays += path.rays;
    ++sample;
  }
  *(OUT(Overlap))(sheet + VB_SHEET_OVERLAP) = overlap;
  if (result.links > 0) result.first_link = TAKE_SLOTS(link_count, result.links);
  for (uint i = 0; i < result.links; ++i) links[result.first_link + i] = found[i];
  results[THREAD] = result;
}

// Adds runs of chores' sheets to their patches'. `heads` gets a copy of what the host plans with.
ENTRY fold_sheets(uint count, IN(Span) runs, uint sheet_size, IN(Vec4) sheets,
                  OUT(Vec4) patch_sheets, OUT(Vec4) heads) {
  if (THREAD >= count) return;
  const Span run = runs[THREAD / sheet_size];
  const uint place = THREAD % sheet_size;
  Vec4 sum = patch_sheets[(size_t)run.owner * sheet_size + place];
  for (uint i = 0; i < run.count; ++i)
    sum = sum + sheets[(size_t)(run.first + i) * sheet_size + place];
  patch_sheets[(size_t)run.owner * sheet_size + place] = sum;
  if (place < VB_SHEET_DRIFT) heads[(size_t)run.owner * VB_SHEET_DRIFT + place] = sum;
}

// A thread for each column of each depth of each site.
ENTRY spread_sheets(uint count, IN(Span) sites, IN(Share) shares, uint columns, uint depths,
                    uint sheet_size, uint first_sum, IN(Vec4) sheets, OUT(Vec4) rows) {
  if (THREAD >= count) return;
  const Span site = sites[THREAD / (columns * depths)];
  const uint place = first_sum + THREAD / columns % depths * 3 * columns + THREAD % columns;
  Vec4 sum = splat(0.0F);
  for (uint i = 0; i < site.count; ++i) {
    const Share share = shares[site.first + i];
    sum = sum +
          sheets[(size_t)share.sheet * sheet_size + place + share.corner * columns] * share.scale;
  }
  rows[THREAD] = sum;
}

// Here a site's owner says whether it spins.
ENTRY remove_drifts(uint count, WORLD_PARAMETERS, IN(Span) sites, IN(Share) shares, uint sheet_size,
                    IN(Vec4) sheets, OUT(Vec4) rows) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const Span site = sites[THREAD];
  float drift[VB_MAX_COEFFICIENTS];
  for (uint k = 0; k < is.row.coefficients; ++k) {
    drift[k] = 0.0F;
    for (uint i = 0; i < site.count; ++i) {
      const Share share = shares[site.first + i];
      IN(float) own = (IN(float))(sheets + (size_t)share.sheet * sheet_size + VB_SHEET_DRIFT);
      drift[k] += share.scale * own[share.corner * is.row.coefficients + k];
    }
  }
  remove_drift(&world, drift, site.owner != 0,
               rows + (size_t)THREAD * (is.bounces + 1) * is.row.columns);
}

// A run's owner is its sheet.
ENTRY gather_runs(uint count, Constants is, IN(Span) runs, IN(Link) links, IN(Vec4) earlier,
                  OUT(Vec4) sheets) {
  if (THREAD >= count) return;
  const Span run = runs[THREAD];
  OUT(Vec4) sums = sheets + (size_t)run.owner * 3 * is.row.columns;
  clear_sums(sums, 3 * is.row.columns);
  for (uint i = 0; i < run.count; ++i) gather_link(&is, &links[run.first + i], earlier, sums);
}

ENTRY probe_rays(uint count, WORLD_PARAMETERS, OUT(ProbeRay) probes) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  OUT(ProbeRay) probe = &probes[THREAD];
  const Ray ray = {load_vec3(probe->origin), 0.0F, load_vec3(probe->direction), VB_FAR, 1};
  Steps steps = {0, 0};
  const Hit hit = walk_tree(world.trees, kCastsSolid, ray, false, &steps);
  probe->triangle = hit.triangle;
  probe->distance = hit.distance;
  probe->blocked = any_hit(world.trees, kCastsSolid, &ray) ? 1 : 0;
  probe->node_visits = steps.nodes;
  probe->triangle_tests = steps.triangles;
}
