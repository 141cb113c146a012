// What the host and the entry points of a GPU pass to each other.
#ifndef VBAKE_KERNELS_GPU_RECORDS_H
#define VBAKE_KERNELS_GPU_RECORDS_H

#include "kernels/transport/records.h"

#define VB_GROUP_SIZE 64
#define VB_ITEM_SAMPLES 16U  // few, so that the threads of a group finish together
#define VB_TRIAL_POINTS 32U  // one for each bit of TrialResult::kept

// The partial sums of a work item or of a patch are an array of Vec4: three pilot moments, a
// HatSums, the SH error, and then the light of each depth. These are offsets into that array.
#define VB_SUMS_HATS 3U
#define VB_SUMS_SH_ERROR 6U
#define VB_SUMS_HEAD VB_SUMS_SH_ERROR  // how much of the array the host reads back

VB_BEGIN_KERNEL

// Points of a patch that one thread tests with survey rays, for the surface fit.
typedef struct PointTrial {
  uint patch;
  uint seed;
  uint first_point;
  uint points;
  uint middle;
} PointTrial;

typedef struct TrialResult {
  uint rays;
  uint kept;  // a bit for each point that is to be sampled
} TrialResult;

// Samples of a patch that one thread traces.
typedef struct WorkItem {
  uint patch;
  uint seed;
  uint first_sample;
  uint samples;
  uint middle;  // the first point of the second half
  // For a patch with `tries`, the samples start from the trial's points that have a bit in `kept`.
  uint first_point;
  uint kept;
} WorkItem;

typedef struct ItemResult {
  uint rays;
  uint first_link;
  uint links;
} ItemResult;

typedef struct LinkWithDepth {
  Link link;
  uint depth;  // the path's depth when it ended
} LinkWithDepth;

// Consecutive work items of one patch.
typedef struct ItemRun {
  uint patch;
  uint first_item;
  uint items;
} ItemRun;

// Consecutive links of one patch, which one thread gathers.
typedef struct LinkRun {
  uint first_link;
  uint links;
} LinkRun;

// One term of a site's light: a corner of some partial sums, times a weight.
typedef struct SiteTerm {
  uint sums;  // the index of the partial sums
  uint corner;
  float weight;
} SiteTerm;

// The terms that add up to a site's light.
typedef struct SiteTerms {
  uint first_term;
  uint terms;
  uint spins;  // 1 if the site is on a wheel
} SiteTerms;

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
