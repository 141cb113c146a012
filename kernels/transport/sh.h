// Real spherical harmonics without the Condon-Shortley phase, up to five bands:
// 1, y, z, x, xy, yz, 3z^2-1, xz, x^2-y^2, and so on with m rising in each band.
#ifndef VBAKE_KERNELS_TRANSPORT_SH_H
#define VBAKE_KERNELS_TRANSPORT_SH_H

#include "kernels/transport/portable.h"

#define VB_MAX_COEFFICIENTS 25U
#define VB_SH_CONSTANT 0.28209479F

VB_BEGIN_KERNEL

// `count` is 1, 4, 9, 16 or 25, and `d` has unit length.
VB_FUNCTION void evaluate_sh(Vec3 d, uint count, float* sh) {
  const float x = d.x;
  const float y = d.y;
  const float z = d.z;
  sh[0] = VB_SH_CONSTANT;
  if (count < 4) return;
  sh[1] = 0.48860251F * y;
  sh[2] = 0.48860251F * z;
  sh[3] = 0.48860251F * x;
  if (count < 9) return;
  const float zz = z * z;
  const float cos2 = x * x - y * y;  // cosM and sinM are the real and imaginary parts of (x + iy)^M
  const float sin2 = 2.0F * x * y;
  sh[4] = 0.54627422F * sin2;
  sh[5] = 1.09254843F * y * z;
  sh[6] = 0.31539157F * (3.0F * zz - 1.0F);
  sh[7] = 1.09254843F * x * z;
  sh[8] = 0.54627422F * cos2;
  if (count < 16) return;
  const float cos3 = x * cos2 - y * sin2;
  const float sin3 = x * sin2 + y * cos2;
  sh[9] = 0.59004359F * sin3;
  sh[10] = 1.44530572F * sin2 * z;
  sh[11] = 0.45704580F * y * (5.0F * zz - 1.0F);
  sh[12] = 0.37317633F * z * (5.0F * zz - 3.0F);
  sh[13] = 0.45704580F * x * (5.0F * zz - 1.0F);
  sh[14] = 1.44530572F * cos2 * z;
  sh[15] = 0.59004359F * cos3;
  if (count < 25) return;
  sh[16] = 0.62583574F * (x * sin3 + y * cos3);
  sh[17] = 1.77013077F * sin3 * z;
  sh[18] = 0.47308735F * sin2 * (7.0F * zz - 1.0F);
  sh[19] = 0.66904654F * y * z * (7.0F * zz - 3.0F);
  sh[20] = 0.10578555F * (zz * (35.0F * zz - 30.0F) + 3.0F);
  sh[21] = 0.66904654F * x * z * (7.0F * zz - 3.0F);
  sh[22] = 0.47308735F * cos2 * (7.0F * zz - 1.0F);
  sh[23] = 1.77013077F * cos3 * z;
  sh[24] = 0.62583574F * (x * cos3 - y * sin3);
}

// The cosine-weighted mean of Y_k over the hemisphere about n is cosine_lobe(k) * Y_k(n).
VB_FUNCTION float cosine_lobe(uint k) {
  if (k < 1) return 1.0F;
  if (k < 4) return 2.0F / 3;
  if (k < 9) return 0.25F;
  return k < 16 ? 0.0F : -1.0F / 24;
}

VB_END_KERNEL

#endif
