#include "io/image.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <tinyexr.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <glm/gtc/type_ptr.hpp>
#include <memory>

#include "io/bad_input.h"

namespace vbake {
namespace {

template <class T>
using Pixels = std::unique_ptr<T, void (*)(void*)>;

constexpr size_t kMaxExrPixelsPerByte = 1024;
constexpr size_t kMaxHdrPixelsPerByte = 16;  // a run of 127 pixels takes 8 bytes

size_t count_pixels(int width, int height) {
  const size_t pixels = static_cast<size_t>(width) * static_cast<size_t>(height);
  if (width < 1 || height < 1) reject("its size of {} x {} has no pixels", width, height);
  if (pixels > kMaxPixels)
    reject("its size of {} x {} is past the limit of {} pixels", width, height, kMaxPixels);
  return pixels;
}

int size_for_stb(std::span<const uint8_t> file) {
  return static_cast<int>(std::min<size_t>(file.size(), INT_MAX));
}

// stb would say of a huge PNG only that it is of no known type.
void require_png_size(std::span<const uint8_t> file) {
  if (file.size() < 24 || as_text(file).substr(12, 4) != "IHDR") return;
  const auto side_at = [&](size_t at) {
    return (file[at] & 0x7F) << 24 | file[at + 1] << 16 | file[at + 2] << 8 | file[at + 3];
  };
  count_pixels(side_at(16), side_at(20));
}

HdrImage decode_hdr(const Bytes& file) {
  HdrImage sky;
  if (stbi_is_hdr_from_memory(file.data(), size_for_stb(file)) == 0 ||
      stbi_info_from_memory(file.data(), size_for_stb(file), &sky.width, &sky.height, nullptr) == 0)
    reject("it is not a Radiance picture");
  const size_t pixels = count_pixels(sky.width, sky.height);
  if (pixels > kMaxHdrPixelsPerByte * file.size())
    reject("it is truncated, or claims more pixels than it can hold");
  // Past the end of the file stb reads zeros and may loop forever. Feeding it 2s makes it stop.
  struct Reader {
    std::span<const uint8_t> left;
    bool hit_end = false;
  } reader{file};
  const auto read = [](void* source, char* target, int wanted) {
    auto& [left, hit_end] = *static_cast<Reader*>(source);
    if (left.empty()) {
      hit_end = true;
      std::fill_n(target, wanted, char{2});
      return wanted;
    }
    const size_t count = std::min(left.size(), static_cast<size_t>(wanted));
    std::copy_n(left.begin(), count, target);
    left = left.subspan(count);
    return static_cast<int>(count);
  };
  const stbi_io_callbacks callbacks{read, [](void*, int) {}, [](void*) { return 0; }};
  const Pixels<float> rgb(
      stbi_loadf_from_callbacks(&callbacks, &reader, &sky.width, &sky.height, nullptr, 3),
      stbi_image_free);
  if (reader.hit_end) reject("it is truncated");
  if (!rgb) reject("it cannot be decoded: {}", stbi_failure_reason());
  sky.rgb.assign(rgb.get(), rgb.get() + 3 * pixels);
  return sky;
}

// tinyexr would allocate whatever the header claims.
void require_exr_size(const Bytes& file) {
  EXRVersion version;
  EXRHeader header;
  InitEXRHeader(&header);
  const bool parsed =
      ParseEXRVersionFromMemory(&version, file.data(), file.size()) == 0 &&
      ParseEXRHeaderFromMemory(&header, &version, file.data(), file.size(), nullptr) == 0;
  const EXRBox2i window = header.data_window;
  FreeEXRHeader(&header);
  const auto side = [](int low, int high) {
    return static_cast<int>(std::clamp<int64_t>(int64_t{high} - low + 1, 0, INT_MAX));
  };
  if (parsed && count_pixels(side(window.min_x, window.max_x), side(window.min_y, window.max_y)) >
                    kMaxExrPixelsPerByte * file.size())
    reject("it is truncated, or claims more pixels than it can hold");
}

HdrImage decode_exr(const Bytes& file) {
  require_exr_size(file);
  HdrImage sky;
  float* decoded = nullptr;
  const char* problem = nullptr;
  if (LoadEXRFromMemory(&decoded, &sky.width, &sky.height, file.data(), file.size(), &problem) !=
      0) {
    const std::string cause = problem != nullptr ? problem : "it is damaged";
    FreeEXRErrorMessage(problem);
    reject("it cannot be decoded (DWA and B44 compression are not supported): {}", cause);
  }
  const Pixels<float> rgba(decoded, std::free);
  const size_t pixels = count_pixels(sky.width, sky.height);
  for (size_t i = 0; i < pixels; ++i)
    sky.rgb.insert(sky.rgb.end(), &decoded[4 * i], &decoded[4 * i + 3]);
  return sky;
}

}  // namespace

Picture decode_picture(std::span<const uint8_t> file) {
  Picture picture{0, 0, 4, {}};
  int* width = &picture.width;
  int* height = &picture.height;
  require_png_size(file);
  const bool webp = WebPGetInfo(file.data(), file.size(), width, height) != 0;
  if (!webp && stbi_info_from_memory(file.data(), size_for_stb(file), width, height, nullptr) == 0)
    reject("it is not a PNG, JPEG, WebP, TGA or BMP picture");
  *height = std::abs(*height);  // a top-down BMP has a negative height
  const size_t pixels = count_pixels(*width, *height);
  const Pixels<uint8_t> rgba(
      webp ? WebPDecodeRGBA(file.data(), file.size(), width, height)
           : stbi_load_from_memory(file.data(), size_for_stb(file), width, height, nullptr, 4),
      webp ? WebPFree : stbi_image_free);
  if (!rgba) reject("it is damaged");
  picture.bytes.assign(rgba.get(), rgba.get() + 4 * pixels);
  return picture;
}

Bytes encode_png(const Picture& picture) {
  Bytes png;
  const auto append = [](void* target, void* data, int size) {
    auto& bytes = *static_cast<Bytes*>(target);
    bytes.insert(bytes.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
  };
  if (stbi_write_png_to_func(append, &png, picture.width, picture.height, picture.channels,
                             picture.bytes.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

bool has_alpha(const Picture& picture) {
  for (size_t i = 3; i < picture.bytes.size(); i += 4) {
    if (picture.bytes[i] != 255) return true;
  }
  return false;
}

Picture white_texel() { return {1, 1, 4, Bytes(4, 255)}; }

Picture mean_texel(const Picture& picture) {
  std::array<size_t, 4> sums{};
  for (size_t i = 0; i < picture.bytes.size(); ++i) sums[i % 4] += picture.bytes[i];
  Picture mean{1, 1, 4, {}};
  for (const size_t sum : sums)
    mean.bytes.push_back(static_cast<uint8_t>(sum / (picture.bytes.size() / 4)));
  return mean;
}

Picture combine_pictures(const Picture& a, const Picture& b,
                         const std::function<Texel(Texel, Texel)>& combine) {
  Picture both{std::max(a.width, b.width), std::max(a.height, b.height), 4, {}};
  both.bytes.resize(4 * count_pixels(both.width, both.height));
  const auto offset_in = [&](const Picture& picture, int64_t x, int64_t y) {
    return static_cast<size_t>(
        4 * (y * picture.height / both.height * picture.width + x * picture.width / both.width));
  };
#pragma omp parallel for
  for (int y = 0; y < both.height; ++y) {
    for (int x = 0; x < both.width; ++x) {
      const Texel texel = combine(glm::make_vec4(&a.bytes[offset_in(a, x, y)]),
                                  glm::make_vec4(&b.bytes[offset_in(b, x, y)]));
      std::copy_n(&texel.r, 4, &both.bytes[offset_in(both, x, y)]);
    }
  }
  return both;
}

bool is_hdr_file(const Path& path) {
  return extension_of(path) == ".hdr" || extension_of(path) == ".exr";
}

HdrImage load_hdr_image(const Path& path) {
  const Bytes file = read_file(path);
  try {
    HdrImage sky = extension_of(path) == ".exr" ? decode_exr(file) : decode_hdr(file);
    for (size_t i = 0; i < sky.rgb.size(); ++i) {
      const auto width = static_cast<size_t>(sky.width);
      if (!std::isfinite(sky.rgb[i]))
        reject("the pixel at {}, {} is NaN or infinite", i / 3 % width, i / 3 / width);
      sky.rgb[i] = std::max(sky.rgb[i], 0.0F);  // filters and wide gamuts leave small negatives
    }
    return sky;
  } catch (const BadInput& problem) {
    reject("{}: {}", path.string(), problem.what());
  }
}

}  // namespace vbake
