// Pictures in and out, top row first. The readers throw BadInput.
#pragma once

#include "io/files.h"

namespace vbake {

inline constexpr size_t kMaxPixels = size_t{16384} * 16384;

struct Picture {
  int width = 0;
  int height = 0;
  int channels = 3;
  Bytes bytes;
};

// Linear RGB.
struct Radiances {
  int width = 0;
  int height = 0;
  std::vector<float> rgb;
};

// PNG, JPEG, WebP, TGA or BMP, to RGBA.
Picture decode_picture(std::span<const uint8_t> file);

Bytes encode_png(const Picture& picture);

// One line of ASCII on an RGB picture, cut off at `right`.
void draw_label(std::string text, uint32_t left, uint32_t top, uint32_t right, Picture& picture);

// .hdr or .exr.
bool is_radiance_file(const Path& path);
Radiances load_radiances(const Path& path);

}  // namespace vbake
