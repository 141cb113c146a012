#include "io/markup.h"

#include <glib.h>

#include <memory>

namespace vbake {

std::string escape_markup(const std::string& text) {
  using Owned = std::unique_ptr<char, decltype(&g_free)>;
  const Owned valid(g_utf8_make_valid(text.data(), static_cast<gssize>(text.size())), g_free);
  std::string allowed;
  for (const char* at = valid.get(); *at != 0; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    const bool fits = (letter >= 0x20 || letter == '\n' || letter == '\t') && letter != 0xFFFE &&
                      letter != 0xFFFF;
    allowed += fits ? std::string_view(at, g_utf8_next_char(at)) : "\uFFFD";
  }
  return Owned(g_markup_escape_text(allowed.c_str(), -1), g_free).get();
}

std::string to_base64(std::span<const std::byte> bytes) {
  return std::unique_ptr<char, decltype(&g_free)>(
             g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free)
      .get();
}

std::vector<uint8_t> from_base64(const char* text) {
  gsize size = 0;
  const std::unique_ptr<guchar, decltype(&g_free)> bytes(g_base64_decode(text, &size), g_free);
  return {bytes.get(), bytes.get() + size};
}

}  // namespace vbake
