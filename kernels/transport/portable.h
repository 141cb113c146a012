// The dialect of the headers in this folder: the part of C that C++20, OpenCL C 1.2 and CUDA share,
// with OpenCL's vector operators. The light transport is written once in it, for every device.
//
// Records in memory hold scalars only, since a float3 is not the same size everywhere.
// Draw random numbers in separate statements: compilers order arguments differently.
// No compiler may fuse a product with a sum, so that a GPU rounds a ray as the CPU does.
#ifndef VBAKE_KERNELS_TRANSPORT_PORTABLE_H
#define VBAKE_KERNELS_TRANSPORT_PORTABLE_H

#ifdef __OPENCL_C_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#define VB_ON_GPU
#define VB_FUNCTION static inline
#define VB_GLOBAL __global
#define VB_SIMD_LOOP
#define VB_BEGIN_KERNEL
#define VB_END_KERNEL

typedef float3 Vec3;
typedef float4 Vec4;
VB_FUNCTION Vec3 vec3(float x, float y, float z) { return (Vec3)(x, y, z); }
VB_FUNCTION Vec4 vec4(float x, float y, float z, float w) { return (Vec4)(x, y, z, w); }
VB_FUNCTION float square_root(float x) { return sqrt(x); }
VB_FUNCTION float multiply_add(float a, float b, float c) { return fma(a, b, c); }
VB_FUNCTION float round_down(float x) { return floor(x); }
VB_FUNCTION uint bits_of_float(float x) { return as_uint(x); }
VB_FUNCTION float float_of_bits(uint bits) { return as_float(bits); }
VB_FUNCTION uint highest_bit(uint x) { return 31U - clz(x); }
VB_FUNCTION uint count_bits(uint x) { return popcount(x); }

// OpenCL's own may round in any way.
#undef dot
#undef cross
#define dot unfused_dot
#define cross unfused_cross

#else

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define VB_ON_GPU
#define VB_FUNCTION __device__ __forceinline__
#define VB_SIMD_LOOP
#else
#define VB_FUNCTION inline
// A short loop would otherwise be unrolled before the compiler looks for vectors in it.
#define VB_SIMD_LOOP _Pragma("GCC unroll 1")
#endif
#define VB_GLOBAL
#define VB_BEGIN_KERNEL namespace vbake::kernel {
#define VB_END_KERNEL }

VB_BEGIN_KERNEL

using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;

struct Vec3 {
  float x, y, z;
};

struct alignas(16) Vec4 {
  float x, y, z, w;
};

VB_FUNCTION Vec3 vec3(float x, float y, float z) { return {x, y, z}; }
VB_FUNCTION Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
VB_FUNCTION Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
VB_FUNCTION Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
VB_FUNCTION Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }

VB_FUNCTION Vec4 vec4(float x, float y, float z, float w) { return {x, y, z, w}; }
VB_FUNCTION Vec4 operator+(const Vec4& a, const Vec4& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
VB_FUNCTION Vec4 operator*(const Vec4& a, const Vec4& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}
VB_FUNCTION Vec4 operator*(const Vec4& a, float s) { return {a.x * s, a.y * s, a.z * s, a.w * s}; }

VB_FUNCTION float square_root(float x) { return sqrtf(x); }
VB_FUNCTION float round_down(float x) { return floorf(x); }

#ifdef __CUDACC__
VB_FUNCTION float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
VB_FUNCTION uint bits_of_float(float x) { return __float_as_uint(x); }
VB_FUNCTION float float_of_bits(uint bits) { return __uint_as_float(bits); }
VB_FUNCTION uint highest_bit(uint x) { return 31U - (uint)__clz((int)x); }
VB_FUNCTION uint count_bits(uint x) { return (uint)__popc(x); }
#else
VB_FUNCTION uint bits_of_float(float x) { return __builtin_bit_cast(uint, x); }
VB_FUNCTION float float_of_bits(uint bits) { return __builtin_bit_cast(float, bits); }
VB_FUNCTION uint highest_bit(uint x) { return 31U - (uint)__builtin_clz(x); }
#endif

VB_END_KERNEL

#endif

VB_BEGIN_KERNEL

VB_FUNCTION float smaller(float a, float b) { return a < b ? a : b; }
VB_FUNCTION float larger(float a, float b) { return a > b ? a : b; }
VB_FUNCTION float magnitude(float x) { return larger(x, -x); }
VB_FUNCTION float saturate(float x) { return smaller(larger(x, 0.0F), 1.0F); }
VB_FUNCTION Vec3 load_vec3(VB_GLOBAL const float* xyz) { return vec3(xyz[0], xyz[1], xyz[2]); }
VB_FUNCTION Vec3 grey(float value) { return vec3(value, value, value); }
VB_FUNCTION Vec4 splat(float value) { return vec4(value, value, value, value); }
VB_FUNCTION Vec3 rgb_of(Vec4 v) { return vec3(v.x, v.y, v.z); }
VB_FUNCTION Vec4 with_w(Vec3 v, float w) { return vec4(v.x, v.y, v.z, w); }
VB_FUNCTION float max_component(Vec3 v) { return larger(v.x, larger(v.y, v.z)); }

VB_FUNCTION float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

VB_FUNCTION Vec3 cross(Vec3 a, Vec3 b) {
  return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

VB_FUNCTION Vec3 choose(bool is_first, Vec3 first, Vec3 second) {
  return vec3(is_first ? first.x : second.x, is_first ? first.y : second.y,
              is_first ? first.z : second.z);
}

// Rec. 709 luminance, in a form that is exact for a grey.
VB_FUNCTION float luminance(Vec3 v) { return v.y + 0.2126F * (v.x - v.y) + 0.0722F * (v.z - v.y); }

VB_END_KERNEL

#endif
