// The only entry points that traverse a tree.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/light_stages.h"

// Finds the hit of a path's ray in `queue`, with the wheel that the path turns with. One loop
// serves both rays, so that the traversal is compiled once.
VB_FUNCTION bool trace_slot(const World* world, IN(Wave) wave, OUT(PathRays) queue, Slot i,
                            uint casting, bool any) {
  Ray ray = get_ray(&queue->rays, i);
  Hit hit = {VB_NONE, ray.end, 0.0F, 0.0F};
  while (true) {
    if (can_hit(&ray)) {
      TraversalSteps unused = {0, 0};
      const Hit found = traverse_bvh(world->bvhs, casting, ray, any, &unused);
      if (found.triangle != VB_NONE) hit = found;
    }
    if (wheel_of_mask(ray.mask) == 0 || (ray.mask & VB_MASK_WHEEL_ALONE) != 0 ||
        (any && hit.triangle != VB_NONE))
      break;
    const LightPath path = get_path(&wave->paths, i);
    ray.end = hit.distance;
    ray = ray_at_wheel(world, &path, ray);
  }
  put_hit(&queue->rays, i, &hit);
  return hit.triangle != VB_NONE;
}

// Traversal waits for memory, so it gains from more threads at once.
LEAN_ENTRY trace_solid(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    trace_slot(&world, wave, &wave->solid, i, kCastsSolid, wave->takes_any_hit[i] != 0);
  }
}

// Few rays meet a second layer, so each thread follows its own through all of them.
ENTRY cross_layers(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, uint are_shadow_rays) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    if (are_shadow_rays != 0) {
      if (wave->solid.rays.triangle[i] != VB_NONE) continue;
      put_path_ray(&wave->layers, i, i, get_ray(&wave->solid.rays, i), true);
    } else {
      aim_at_layers_stage(&world, wave, i);
    }
    for (uint layer = 0; trace_slot(&world, wave, &wave->layers, i, kCastsLayer, false); ++layer) {
      if (!(are_shadow_rays != 0 ? filter_light_stage(&world, wave, i, layer, i)
                                 : layer_stage(&world, wave, i, layer, i)))
        break;
    }
  }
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
  probe->node_visits = steps.nodes;
  probe->triangle_tests = steps.triangles;
  probe->blocked = traverse_bvh(world.bvhs, kCastsSolid, ray, true, &steps).triangle != VB_NONE;
}
