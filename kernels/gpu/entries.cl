// The entry points of a GPU, for OpenCL and for CUDA. No two threads add to one sum, and each adds
// in a fixed order, so the bits do not depend on how work is split into launches.
#include "kernels/bvh/wide_traversal.h"
#include "kernels/gpu/records.h"
#include "kernels/transport/gather.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/whole_path.h"

// No entry runs the stages yet. This keeps them in the dialect that every device compiles.
#include "kernels/transport/light_stages.h"

#ifdef __CUDACC__
using namespace vbake::kernel;
#define ENTRY extern "C" __global__ __launch_bounds__(VB_GROUP_SIZE) void
#define THREAD (blockIdx.x * VB_GROUP_SIZE + threadIdx.x)
#define ATOMIC_ADD atomicAdd
#else
#define ENTRY __kernel __attribute__((reqd_work_group_size(VB_GROUP_SIZE, 1, 1))) void
#define THREAD ((uint)get_global_id(0))
#define ATOMIC_ADD atomic_add
#endif

#define IN(type) VB_GLOBAL const type*
#define OUT(type) VB_GLOBAL type*

#define WORLD_PARAMETERS                                                                           \
  Constants constants, uint has_masks, IN(WideNode) nodes, IN(LeafTriangle) leaves,                \
      IN(Vertex) vertices, IN(VertexUvColor) uv_colors, IN(Triangle) triangles,                    \
      IN(Surface) surfaces, IN(Texture) textures, IN(uint) texels, IN(float) linear_of_srgb,       \
      IN(Wheel) wheels, IN(LightGroup) groups, IN(Lamp) lamps, IN(Emitter) emitters,               \
      IN(EmitterNode) emitter_nodes, IN(Vec4) sky_map, IN(Vec4) sky_map_sh, IN(SkySpot) sky_spots, \
      IN(Eye) eyes, IN(uint) sobol

#define DECLARE_WORLD                                                              \
  const struct Bvhs bvhs = {nodes, leaves, surfaces, has_masks};                   \
  const World world = {constants,  &bvhs,     vertices, uv_colors,      triangles, \
                       surfaces,   textures,  texels,   linear_of_srgb, wheels,    \
                       groups,     lamps,     emitters, emitter_nodes,  sky_map,   \
                       sky_map_sh, sky_spots, eyes,     sobol}

VB_FUNCTION void clear_sums(OUT(Vec4) sums, uint count) {
  for (uint i = 0; i < count; ++i) sums[i] = splat(0.0F);
}

ENTRY clear(uint count, OUT(Vec4) sums) {
  if (THREAD < count) sums[THREAD] = splat(0.0F);
}

ENTRY try_points(uint count, WORLD_PARAMETERS, IN(Patch) patches, IN(PointTrial) trials,
                 OUT(TrialResult) results) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const PointTrial trial = trials[THREAD];
  IN(Patch) patch = &patches[trial.patch];
  TrialResult result = {0, 0};
  for (uint i = 0; i < trial.points; ++i) {
    const Vec3 at = patch_point(&world, patch, trial.seed, trial.first_point + i);
    if (keeps_point(&world, patch, at, trial.seed, trial.first_point + i, &result.rays))
      result.kept |= 1U << i;
  }
  results[THREAD] = result;
}

// The index of the point that a work item's sample starts from.
VB_FUNCTION uint point_of_sample(const WorkItem* item, uint sample) {
  if (item->kept == 0) return item->first_sample + sample;
  uint point = 0;
  for (uint skip = sample / VB_SAMPLES_PER_POINT; ((item->kept >> point) & 1U) == 0 || skip-- > 0;)
    ++point;
  return item->first_point + point;
}

// Path regeneration: one loop takes a step of whichever path is under way, so that a thread whose
// path has ended starts the next path while its neighbours bounce on.
ENTRY trace_items(uint count, WORLD_PARAMETERS, IN(Patch) patches, IN(WorkItem) items,
                  uint sums_size, uint first_light, OUT(Vec4) partial_sums, OUT(ItemResult) results,
                  OUT(uint) link_count, OUT(LinkWithDepth) links) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const WorkItem item = items[THREAD];
  IN(Patch) patch = &patches[item.patch];
  OUT(Vec4) sums = partial_sums + (size_t)THREAD * sums_size;
  ItemResult result = {0, 0, 0};
  HatSums hat_sums = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
  LinkWithDepth found[VB_ITEM_SAMPLES];
  LightPath path;
  bool under_way = false;
  for (uint sample = 0; sample < item.samples;) {
    if (!under_way) {
      const uint point = point_of_sample(&item, sample);
      const Vec3 at = patch_point(&world, patch, item.seed, point);
      path = start_path(&world, &triangles[patch->triangle], at, item.seed,
                        item.first_sample + sample);
      path.half_sign = half_sign_of(item.seed, item.middle, point);
      tally_first_direction(&world, &path, (OUT(float))(sums + VB_SUMS_SH_ERROR));
    }
    uint target = VB_NONE;
    under_way = extend_path(&world, &path,
                            sums + first_light + path.depth * 3 * constants.row.columns, &target);
    if (under_way) continue;
    if (target != VB_NONE) {
      found[result.links].link = make_link(&world, &path, 0, target);
      found[result.links++].depth = path.depth;
    }
    add_to_corners(path.hats, pilot_moments(&path), 1, sums);
    tally_hats(&path, &hat_sums);
    result.rays += path.rays;
    ++sample;
  }
  *(OUT(HatSums))(sums + VB_SUMS_HATS) = hat_sums;
  if (result.links > 0) result.first_link = ATOMIC_ADD(link_count, result.links);
  for (uint i = 0; i < result.links; ++i) links[result.first_link + i] = found[i];
  results[THREAD] = result;
}

// Adds the partial sums of each run of work items to those of its patch. `heads` gets a copy of the
// part that the host plans with.
ENTRY add_item_sums(uint count, IN(ItemRun) runs, uint sums_size, IN(Vec4) partial_sums,
                    OUT(Vec4) patch_sums, OUT(Vec4) heads) {
  if (THREAD >= count) return;
  const ItemRun run = runs[THREAD / sums_size];
  const uint offset = THREAD % sums_size;
  Vec4 sum = patch_sums[(size_t)run.patch * sums_size + offset];
  for (uint i = 0; i < run.items; ++i)
    sum = sum + partial_sums[(size_t)(run.first_item + i) * sums_size + offset];
  patch_sums[(size_t)run.patch * sums_size + offset] = sum;
  if (offset < VB_SUMS_HEAD) heads[(size_t)run.patch * VB_SUMS_HEAD + offset] = sum;
}

// Turns partial sums into the sites' rows, with one thread for each site, depth and column.
ENTRY sum_sites(uint count, IN(SiteTerms) sites, IN(SiteTerm) terms, uint columns, uint depths,
                uint sums_size, uint first_light, IN(Vec4) partial_sums, OUT(Vec4) rows) {
  if (THREAD >= count) return;
  const SiteTerms site = sites[THREAD / (columns * depths)];
  const uint offset = first_light + THREAD / columns % depths * 3 * columns + THREAD % columns;
  Vec4 sum = splat(0.0F);
  for (uint i = 0; i < site.terms; ++i) {
    const SiteTerm term = terms[site.first_term + i];
    sum = sum + partial_sums[(size_t)term.sums * sums_size + offset + term.corner * columns] *
                    term.weight;
  }
  rows[THREAD] = sum;
}

ENTRY apply_control_variates(uint count, WORLD_PARAMETERS, IN(SiteTerms) sites, IN(SiteTerm) terms,
                             uint sums_size, IN(Vec4) partial_sums, OUT(Vec4) rows) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const SiteTerms site = sites[THREAD];
  float sh_error[VB_MAX_COEFFICIENTS];
  for (uint k = 0; k < constants.row.coefficients; ++k) {
    sh_error[k] = 0.0F;
    for (uint i = 0; i < site.terms; ++i) {
      const SiteTerm term = terms[site.first_term + i];
      IN(float) own = (IN(float))(partial_sums + (size_t)term.sums * sums_size + VB_SUMS_SH_ERROR);
      sh_error[k] += term.weight * own[term.corner * constants.row.coefficients + k];
    }
  }
  apply_control_variate(&world, sh_error, site.spins != 0,
                        rows + (size_t)THREAD * (constants.bounces + 1) * constants.row.columns);
}

// Each run of links gets partial sums of its own: one row for each corner of its patch.
ENTRY gather_links(uint count, Constants constants, IN(LinkRun) runs, IN(Link) links,
                   IN(Vec4) earlier, OUT(Vec4) partial_sums) {
  if (THREAD >= count) return;
  const LinkRun run = runs[THREAD];
  OUT(Vec4) sums = partial_sums + (size_t)THREAD * 3 * constants.row.columns;
  clear_sums(sums, 3 * constants.row.columns);
  for (uint i = 0; i < run.links; ++i)
    gather_link(&constants, &links[run.first_link + i], earlier, sums);
}

ENTRY probe_rays(uint count, WORLD_PARAMETERS, OUT(ProbeRay) probes) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  OUT(ProbeRay) probe = &probes[THREAD];
  const Ray ray = {load_vec3(probe->origin), 0.0F, load_vec3(probe->direction), VB_FAR, 1};
  TraversalSteps steps = {0, 0};
  const Hit hit = traverse_bvh(world.bvhs, kCastsSolid, ray, false, &steps);
  probe->triangle = hit.triangle;
  probe->distance = hit.distance;
  probe->blocked = any_hit(world.bvhs, kCastsSolid, &ray) ? 1 : 0;
  probe->node_visits = steps.nodes;
  probe->triangle_tests = steps.triangles;
}
