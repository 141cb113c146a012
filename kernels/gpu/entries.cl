// The entry points of a GPU, for OpenCL and for CUDA. No two threads add to one float, and each
// adds in a fixed order, so the bits do not depend on how work is split into chunks and waves.
#include "kernels/gpu/bounce.cl"
#include "kernels/gpu/links.cl"
#include "kernels/gpu/paths.cl"
#include "kernels/gpu/plan.cl"
#include "kernels/gpu/rays.cl"
#include "kernels/gpu/scan.cl"
#include "kernels/gpu/sums.cl"
#include "kernels/gpu/survey.cl"
