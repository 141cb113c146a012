// What this process's threads did and when. Nothing is kept unless a Recording is open.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vbake {

enum class SpanKind { kTask, kCompute, kDevice, kIo };

// Times are microseconds since 1970, so that those of several hosts can be laid side by side.
struct TimeSpan {
  std::string name;
  SpanKind kind = SpanKind::kCompute;
  int64_t start = 0;
  int64_t end = 0;
  uint32_t thread = 0;
  uint64_t bytes = 0;

  double seconds() const { return static_cast<double>(end - start) * 1e-6; }
};

int64_t microseconds_now();

// Records a span that was timed elsewhere.
void record_span(TimeSpan span);

// A TimeSpan's `thread` for a device, which no thread has.
uint32_t new_track();

// Records its own lifetime as a TimeSpan.
class Timed {
 public:
  Timed(SpanKind kind, std::string name, uint64_t bytes = 0);
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed();

 private:
  TimeSpan span_;
};

// Drops this thread's spans while it lives.
class Unrecorded {
 public:
  Unrecorded();
  Unrecorded(const Unrecorded&) = delete;
  Unrecorded& operator=(const Unrecorded&) = delete;
  ~Unrecorded();
};

// Keeps spans while it lives. Recordings may nest; the outer one then has the inner one's spans.
class Recording {
 public:
  Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // The spans that have ended since this recording was opened.
  std::vector<TimeSpan> spans() const;

 private:
  size_t first_;
};

}  // namespace vbake
