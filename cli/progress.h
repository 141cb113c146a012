#pragma once

#include <string>

#include "cluster/stopwatch.h"

namespace vbake::cli {

// Shows progress on stderr: a redrawn bar on a terminal, and plain lines anywhere else.
class ProgressMeter {
 public:
  ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  // Takes the bar away, so that a line can be printed.
  void clear() const;

  void show(const std::string& pass, double done, double seconds_between_lines);

 private:
  std::string time_left(double done) const;

  bool terminal_;
  std::string pass_;
  Stopwatch since_shown_;
  Stopwatch since_pass_began_;
  double done_before_pass_ = 0;
};

}  // namespace vbake::cli
