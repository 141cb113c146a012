#include "kernels/timeline.h"

#include <atomic>
#include <chrono>
#include <mutex>

namespace vbake {
namespace {

struct SpanStore {
  std::mutex mutex;
  size_t recordings = 0;
  std::vector<TimeSpan> spans;
};

SpanStore& span_store() {
  static SpanStore store;
  return store;
}

thread_local size_t unrecorded_scopes = 0;

uint32_t thread_number() {
  thread_local const uint32_t own = new_track();
  return own;
}

}  // namespace

uint32_t new_track() {
  static std::atomic<uint32_t> next = 0;
  return next++;
}

int64_t microseconds_now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

Timed::Timed(SpanKind kind, std::string name, uint64_t bytes)
    : span_{std::move(name), kind, microseconds_now(), 0, thread_number(), bytes} {}

Timed::~Timed() {
  span_.end = microseconds_now();
  record_span(std::move(span_));
}

Unrecorded::Unrecorded() { ++unrecorded_scopes; }

Unrecorded::~Unrecorded() { --unrecorded_scopes; }

void record_span(TimeSpan span) {
  if (unrecorded_scopes > 0) return;
  SpanStore& store = span_store();
  const std::lock_guard lock(store.mutex);
  if (store.recordings > 0) store.spans.push_back(std::move(span));
}

Recording::Recording() {
  SpanStore& store = span_store();
  const std::lock_guard lock(store.mutex);
  ++store.recordings;
  first_ = store.spans.size();
}

Recording::~Recording() {
  SpanStore& store = span_store();
  const std::lock_guard lock(store.mutex);
  if (--store.recordings == 0) store.spans.clear();
}

std::vector<TimeSpan> Recording::spans() const {
  SpanStore& store = span_store();
  const std::lock_guard lock(store.mutex);
  return {store.spans.begin() + static_cast<ptrdiff_t>(first_), store.spans.end()};
}

}  // namespace vbake
