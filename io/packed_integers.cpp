#include "io/packed_integers.h"

#include <zlib.h>

#include "io/bad_input.h"
#include "io/markup.h"

namespace vbake {

// The sign goes to the lowest bit, and like bytes go together, so that most of them are runs of 0.
std::string pack_integers(std::span<const int64_t> integers) {
  std::vector<uint8_t> planes(integers.size_bytes());
  for (size_t i = 0; i < integers.size(); ++i) {
    const auto zigzag = static_cast<uint64_t>(integers[i] << 1 ^ integers[i] >> 63);
    for (size_t byte = 0; byte < sizeof zigzag; ++byte)
      planes[byte * integers.size() + i] = static_cast<uint8_t>(zigzag >> 8 * byte);
  }
  uLongf size = compressBound(planes.size());
  std::vector<uint8_t> packed(size);
  if (compress(packed.data(), &size, planes.data(), planes.size()) != Z_OK) throw std::bad_alloc();
  return to_base64(std::as_bytes(std::span(packed).first(size)));
}

std::vector<int64_t> unpack_integers(const std::string& text, size_t count) {
  const std::vector<uint8_t> packed = from_base64(text.c_str());
  std::vector<uint8_t> planes(count * sizeof(int64_t));
  uLongf size = planes.size();
  if (uncompress(planes.data(), &size, packed.data(), packed.size()) != Z_OK ||
      size != planes.size())
    reject("its packed numbers are not the {} that it should have", count);
  std::vector<int64_t> integers(count);
  for (size_t i = 0; i < count; ++i) {
    uint64_t zigzag = 0;
    for (size_t byte = 0; byte < sizeof zigzag; ++byte)
      zigzag |= uint64_t{planes[byte * count + i]} << 8 * byte;
    integers[i] = static_cast<int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }
  return integers;
}

}  // namespace vbake
