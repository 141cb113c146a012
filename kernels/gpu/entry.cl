// What all entry points share. Each takes a count first, which is the number of threads asked for.
#ifndef VBAKE_KERNELS_GPU_ENTRY_CL
#define VBAKE_KERNELS_GPU_ENTRY_CL

#include "kernels/bvh/wide_traversal.h"
#include "kernels/gpu/records.h"
#include "kernels/transport/wave.h"

#ifdef __CUDACC__
using namespace vbake::kernel;
// Room for 8 groups allows 128 registers, and for 12 it allows 80. Left to itself, ptxas spills
// some to fit in more groups.
#define ENTRY extern "C" __global__ __launch_bounds__(VB_GROUP_SIZE, 8) void
#define LEAN_ENTRY extern "C" __global__ __launch_bounds__(VB_GROUP_SIZE, 12) void
#define THREAD (blockIdx.x * VB_GROUP_SIZE + threadIdx.x)
#define ATOMIC_ADD atomicAdd
#else
// The hint keeps Intel's compiler for CPUs from vectorising across threads, where it misreads
// textures.
#define ENTRY \
  __kernel __attribute__((reqd_work_group_size(VB_GROUP_SIZE, 1, 1), vec_type_hint(float4))) void
#define LEAN_ENTRY ENTRY
#define THREAD ((uint)get_global_id(0))
#define ATOMIC_ADD atomic_add
#endif

// For an amount of work that only the device knows, which the `count` threads share.
#define FOR_EACH(index, total) \
  for (uint index = THREAD, end = THREAD < count ? (total) : 0; index < end; index += count)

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

// A path keeps its slot in `queues` from start to end. `live_slots` has two lists of `capacity`,
// which the depths after the first take in turn.
#define WAVE_PARAMETERS \
  OUT(Wave) queues, OUT(WaveState) state, OUT(uint) live_slots, uint capacity, uint depth

#define DECLARE_SLOT(value)                       \
  const uint slot = (value);                      \
  OUT(Wave) wave = &queues[slot / VB_QUEUE_SIZE]; \
  const Slot i = slot % VB_QUEUE_SIZE

#define DECLARE_LIVE_SLOT(n) DECLARE_SLOT(depth == 0 ? (n) : live_slots[depth % 2 * capacity + (n)])

// `firsts` has the first item of each owner. Searches `owners` of them, from `low` on.
VB_FUNCTION uint owner_of(IN(uint) firsts, uint low, uint owners, uint item) {
  for (; owners > 1; owners -= owners / 2) {
    if (firsts[low + owners / 2] <= item) low += owners / 2;
  }
  return low;
}

VB_FUNCTION uint owner_of_slot(IN(uint) firsts, IN(WaveState) state, uint slot) {
  return owner_of(firsts, state->first_owner, state->owners, state->first_item + slot);
}

// The slot of an owner's first item in the wave; for the next owner, that is this one's end.
VB_FUNCTION uint first_slot_of(IN(uint) firsts, IN(WaveState) state, uint owner) {
  const uint before = firsts[owner] > state->first_item ? firsts[owner] - state->first_item : 0;
  return before < state->live[0] ? before : state->live[0];
}

VB_FUNCTION IN(uint) first_terms_of(const Chunk* chunk, IN(ChunkPatch) patches) {
  return (IN(uint))(patches + chunk->patches);
}

VB_FUNCTION IN(uint) corners_of_terms(const Chunk* chunk, IN(ChunkPatch) patches) {
  return first_terms_of(chunk, patches) + chunk->sites + 1;
}

VB_FUNCTION IN(Vec4) head_of_corner(const Chunk* chunk, IN(Vec4) patch_sums, uint corner) {
  return patch_sums + (size_t)(corner / 3) * chunk->sums_size + corner % 3 * chunk->head_columns;
}

// How many items before `item` are marked. `marks` has a bit for each, and `marks_before` counts
// those of the earlier words.
VB_FUNCTION uint count_marks_before(IN(uint) marks, IN(uint) marks_before, uint item) {
  const uint word = item / VB_MARKS_PER_WORD;
  const uint earlier = (1U << item % VB_MARKS_PER_WORD) - 1U;
  return marks_before[word] + (earlier != 0 ? count_bits(marks[word] & earlier) : 0);
}

#endif
