#include "io/png.h"

#include <stb_image_write.h>

#include <new>

namespace vbake {

Bytes encode_png(const Picture& picture) {
  Bytes png;
  const auto append = [](void* target, void* data, int size) {
    auto& bytes = *static_cast<Bytes*>(target);
    bytes.insert(bytes.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
  };
  if (stbi_write_png_to_func(append, &png, picture.width, picture.height, 3, picture.rgb.data(),
                             0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

}  // namespace vbake
