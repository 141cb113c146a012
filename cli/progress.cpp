#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace vbake::cli {
namespace {

constexpr size_t kBarWidth = 30;
constexpr double kSecondsBetweenBars = 0.1;
constexpr const char* kClearLine = "\r\033[K";

// A log that cannot be written is no reason to lose a bake, so this does not throw.
void print_to_stderr(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace

ProgressMeter::ProgressMeter() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressMeter::~ProgressMeter() { clear(); }

void ProgressMeter::clear() const {
  if (terminal_ && !pass_.empty()) print_to_stderr(kClearLine);
}

void ProgressMeter::show(const std::string& pass, double done, double seconds_between_lines) {
  if (pass != pass_) {
    pass_ = pass;
    since_pass_began_ = {};
    done_before_pass_ = done;
  } else if (since_shown_.seconds() < (terminal_ ? kSecondsBetweenBars : seconds_between_lines)) {
    return;
  }
  since_shown_ = {};
  const std::string state = fmt::format("{:3.0f}% {}{}", 100 * done, pass, time_left(done));
  const std::string bar(static_cast<size_t>(std::clamp(done, 0.0, 1.0) * kBarWidth), '#');
  print_to_stderr(terminal_ ? fmt::format("{}[{:<{}}] {}", kClearLine, bar, kBarWidth, state)
                            : state + '\n');
}

// Extrapolates from the current pass's pace, since earlier passes say little about it.
std::string ProgressMeter::time_left(double done) const {
  if (done <= done_before_pass_) return "";
  const auto left =
      std::lround(std::ceil(since_pass_began_.seconds() * (1 - done) / (done - done_before_pass_)));
  return left < 60 ? fmt::format(", {} s left", left)
                   : fmt::format(", {} min {} s left", left / 60, left % 60);
}

}  // namespace vbake::cli
