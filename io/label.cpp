#include <stb_easy_font.h>

#include <algorithm>
#include <array>

#include "io/image.h"

namespace vbake {

void draw_label(std::string text, uint32_t left, uint32_t top, uint32_t right, Picture& picture) {
  constexpr size_t kMaxLetters = 200;
  constexpr size_t kMaxStrokes = 24;  // per letter
  struct Corner {
    float x, y, z;
    uint32_t color;
  };
  text.resize(std::min(text.size(), kMaxLetters));
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  std::vector<std::array<Corner, 4>> strokes(text.size() * kMaxStrokes);
  strokes.resize(static_cast<size_t>(
      stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                          static_cast<int>(strokes.size() * sizeof(strokes[0])))));
  const float zoom = right - left > 600 ? 2 : 1;
  const auto fill = [&](float x0, float y0, float x1, float y1, uint8_t grey) {
    const auto place = [&](uint32_t start, float offset) {
      return size_t{start} + static_cast<size_t>(zoom * (offset + 2));
    };
    for (size_t y = place(top, y0);
         y < std::min(place(top, y1), static_cast<size_t>(picture.height)); ++y) {
      for (size_t x = place(left, x0); x < std::min<size_t>(place(left, x1), right); ++x)
        std::fill_n(&picture.bytes[3 * (y * static_cast<size_t>(picture.width) + x)], 3, grey);
    }
  };
  fill(-2, -2, static_cast<float>(stb_easy_font_width(text.data()) + 2), 10, 30);
  for (const auto& stroke : strokes) fill(stroke[0].x, stroke[0].y, stroke[2].x, stroke[2].y, 240);
}

}  // namespace vbake
