#pragma once

#include "io/files.h"

namespace vbake {

// 8-bit sRGB, three bytes a pixel, top row first.
struct Picture {
  int width = 0;
  int height = 0;
  Bytes rgb;
};

Bytes encode_png(const Picture& picture);

}  // namespace vbake
