// What the host and the entry points of a GPU pass to each other.
#ifndef VBAKE_KERNELS_GPU_RECORDS_H
#define VBAKE_KERNELS_GPU_RECORDS_H

#include "kernels/transport/records.h"

#define VB_GROUP_SIZE 64U
#define VB_SCAN_TILE 64U
#define VB_MAX_DEPTHS 65U  // one more than the most bounces

// Long sums are taken in parts of these lengths, so that they lose no precision.
#define VB_SAMPLES_PER_SUM 32U
#define VB_LINKS_PER_SUM 64U

#define VB_MARKS_PER_WORD 32U

// Each path has a row of Vec4: a head, and then the light of its present depth. The head has its
// pilot_moments; the hats of each corner's next one, and its half_sign; and its SH errors.
#define VB_HEAD_HATS 1U
#define VB_HEAD_SH_ERRORS 2U

VB_BEGIN_KERNEL

// Blocks of one fit, which are traced together.
typedef struct Chunk {
  uint patches;
  uint sites;
  float samples;
  uint has_pilot;
  uint seen;
  uint head_columns;
  uint sums_size;  // of a patch: three heads, and then three rows for each depth
} Chunk;

// A chunk's input is these. After them come each site's first term, and one more for the end; and
// then each term's corner, as 3 times its patch plus its place in that.
typedef struct ChunkPatch {
  Patch patch;  // whose sites are counted from the chunk's first
  uint seed;
  uint index_in_block;
} ChunkPatch;

// A chunk's output is this, then SiteSamples for each site, and then FitSums for each patch.
typedef struct ChunkTotals {
  uint rays[2];                    // the low word first
  uint first_link[VB_MAX_DEPTHS];  // of each depth, and then their number
} ChunkTotals;

// One term of a site's light: a corner of a patch, times a weight.
typedef struct SiteTerm {
  uint corner;
  float weight;
} SiteTerm;

// A wave is a run of items, which are samples or points. Their owners are patches or triangles.
typedef struct WaveState {
  uint first_item;
  uint first_owner;
  uint owners;
  uint live[VB_MAX_DEPTHS];  // how many paths have reached each depth
} WaveState;

enum LightKind { kSkySpots, kLamps, kEmitters };

// How a sample ended, until the chunk's links are put in order.
typedef struct FoundLink {
  Link link;
  uint list;  // its depth times the chunk's patches, plus its patch; VB_NONE for no link
  uint rank;  // in that list
} FoundLink;

// A test ray, for checking the BVH traversal and counting its steps.
typedef struct ProbeRay {
  float origin[3];
  float direction[3];
  uint triangle;  // the device fills in this field and those after it
  float distance;
  uint blocked;
  uint node_visits;
  uint triangle_tests;
} ProbeRay;

VB_END_KERNEL

#endif
