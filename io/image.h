// Image decoding and encoding, top row first. The readers throw BadInput.
#pragma once

#include <functional>
#include <glm/ext/vector_uint4_sized.hpp>

#include "io/files.h"

namespace vbake {

inline constexpr size_t kMaxPixels = size_t{16384} * 16384;

struct Picture {
  int width = 0;
  int height = 0;
  int channels = 3;
  Bytes bytes;
};

// An HDR image in linear RGB.
struct HdrImage {
  int width = 0;
  int height = 0;
  std::vector<float> rgb;
};

// Decodes PNG, JPEG, WebP, TGA or BMP to RGBA.
Picture decode_picture(std::span<const uint8_t> file);

Bytes encode_png(const Picture& picture);

// The functions from here to combine_pictures take pictures in RGBA.
using Texel = glm::u8vec4;

bool has_alpha(const Picture& picture);

// Pictures of one texel.
Picture white_texel();
Picture mean_texel(const Picture& picture);

// Calls `combine` for each place, with the nearest texels. The result is as fine as the finer one.
Picture combine_pictures(const Picture& a, const Picture& b,
                         const std::function<Texel(Texel, Texel)>& combine);

// Draws one line of ASCII text on an RGB picture, cut off at column `right`.
void draw_label(std::string text, uint32_t left, uint32_t top, uint32_t right, Picture& picture);

// Radiance files are those named .hdr or .exr.
bool is_hdr_file(const Path& path);
HdrImage load_hdr_image(const Path& path);

}  // namespace vbake
