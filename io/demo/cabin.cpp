#include <numbers>

#include "io/demo/sheet.h"

namespace vbake::demo {

void add_cabin(Sheets& sheets) {
  using std::numbers::pi;
  const auto add_seat = [&](Surface surface) {
    sheets.push_back({"seat", Finish::kLeather, Mirror::kLeftAndRight, std::move(surface)});
  };
  add_seat(rounded_box({0.36, 0.36, -0.15}, {0.25, 0.08, 0.28}, 4, -0.12));
  add_seat(rounded_box({0.36, 0.68, -0.52}, {0.24, 0.33, 0.07}, 4, -0.3));
  add_seat(rounded_box({0.36, 1.08, -0.63}, {0.12, 0.085, 0.05}, 3, -0.15));

  sheets.push_back({"dashboard", Finish::kTrim, Mirror::kNone,
                    rounded_box({0, 0.82, 0.64}, {0.76, 0.13, 0.21}, 5)});
  sheets.push_back({"console", Finish::kLeather, Mirror::kNone,
                    rounded_box({0, 0.36, 0.1}, {0.09, 0.14, 0.55}, 5)});

  const auto add_steering = [&](Surface surface) {
    sheets.push_back({"steering_wheel", Finish::kRubber, Mirror::kNone, std::move(surface)});
  };
  add_steering(lathe(
      {0.36, 0.87, 0.3},
      [](double v) { return dvec2(0, 0.16) + 0.017 * rounded_square(-2 * pi * v, 2); }, pi / 2));
  add_steering(rounded_box({0.36, 0.87, 0.31}, {0.16, 0.035, 0.02}));
  add_steering(rounded_box({0.36, 0.86, 0.4}, {0.04, 0.04, 0.1}));

  const auto add_lining = [&](Surface surface) {
    sheets.push_back({"cabin", Finish::kLeather, Mirror::kSamePart, std::move(surface)});
  };
  add_lining(parallelogram({0, 0.24, -0.9}, {0, 0, 1.75}, {0.78, 0, 0}));     // floor
  add_lining(parallelogram({0.78, 0.24, -0.9}, {0, 0, 1.75}, {0, 0.68, 0}));  // door card
  add_lining(parallelogram({0, 0.24, -0.9}, {0.78, 0, 0}, {0, 0.68, 0}));     // rear bulkhead
  add_lining(parallelogram({0, 0.24, 0.85}, {0, 0.68, 0}, {0.78, 0, 0}));     // front bulkhead
  add_lining(parallelogram({0, 0.92, -1.65}, {0, 0, 0.75}, {0.78, 0, 0}));    // parcel shelf
}

}  // namespace vbake::demo
