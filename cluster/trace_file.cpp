#include "cluster/trace_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "io/json_text.h"
#include "io/process.h"

namespace vbake {
namespace {

// A task's I/O time, averaged over its threads: one may wait for the disk while others compute.
double io_seconds(const TimeSpan& task, const std::vector<TimeSpan>& spans) {
  std::set<uint32_t> threads{task.thread};
  double seconds = 0;
  for (const TimeSpan& span : spans) {
    if (span.kind == SpanKind::kDevice || span.start < task.start || span.end > task.end) continue;
    threads.insert(span.thread);
    if (span.kind == SpanKind::kIo) seconds += span.seconds();
  }
  return seconds / static_cast<double>(threads.size());
}

// Walks back from the last task. Each task is taken to have waited for the latest task to end
// before it began, whether for that task's output or for a free worker.
CriticalPath find_critical_path(const std::vector<ProcessTimeline>& timelines) {
  std::multimap<int64_t, std::pair<const TimeSpan*, const ProcessTimeline*>> by_end;
  for (const ProcessTimeline& timeline : timelines) {
    for (const TimeSpan& span : timeline.spans) {
      if (span.kind == SpanKind::kTask && span.end > span.start)
        by_end.insert({span.end, {&span, &timeline}});
    }
  }
  CriticalPath path;
  int64_t next_start = INT64_MAX;
  for (auto after = by_end.end(); after != by_end.begin(); after = by_end.upper_bound(next_start)) {
    const auto [task, timeline] = std::prev(after)->second;
    if (!path.empty()) path.back().wait = static_cast<double>(next_start - task->end) * 1e-6;
    const double io = io_seconds(*task, timeline->spans);
    path.push_back({task->name, timeline->host, 0, task->seconds() - io, io});
    next_start = task->start;
  }
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace

CriticalPath write_trace_if_asked(const RunOptions& options, const Recording& own,
                                  std::vector<ProcessTimeline> workers) {
  if (!options.trace) return {};
  workers.insert(workers.begin(), {host_name(), getpid(), own.spans()});
  return write_trace(*options.trace, workers);
}

CriticalPath write_trace(const Path& path, const std::vector<ProcessTimeline>& timelines) {
  constexpr std::array kCategories{"task", "compute", "device", "io"};
  int64_t origin = INT64_MAX;
  for (const ProcessTimeline& timeline : timelines) {
    for (const TimeSpan& span : timeline.spans) origin = std::min(origin, span.start);
  }
  std::string events;
  const auto add = [&](const nlohmann::json& event) {
    events += (events.empty() ? "\n" : ",\n") + to_text(event);
  };
  // Processes and threads are renumbered, since hosts repeat process ids and trace viewers take
  // thread ids to be unique.
  std::map<std::string, size_t> processes;
  std::map<std::pair<size_t, uint32_t>, size_t> threads;
  for (const ProcessTimeline& timeline : timelines) {
    const std::string name = fmt::format("{}, process {}", timeline.host, timeline.process);
    const auto [entry, is_new] = processes.try_emplace(name, processes.size() + 1);
    const size_t pid = entry->second;
    if (is_new)
      add({{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"args", {{"name", name}}}});
    for (const TimeSpan& span : timeline.spans) {
      const size_t tid =
          threads.try_emplace({pid, span.thread}, timelines.size() + threads.size() + 1)
              .first->second;
      nlohmann::json event = {{"ph", "X"},
                              {"name", span.name},
                              {"cat", kCategories.at(static_cast<size_t>(span.kind))},
                              {"pid", pid},
                              {"tid", tid},
                              {"ts", span.start - origin},
                              {"dur", span.end - span.start}};
      if (span.bytes > 0) event["args"]["bytes"] = span.bytes;
      add(event);
    }
  }
  save_file(path, "{\"traceEvents\": [" + events + "\n]}\n");
  return find_critical_path(timelines);
}

PathStep sum_steps(std::span<const PathStep> steps, std::string name) {
  PathStep sum{std::move(name), ""};
  for (const PathStep& step : steps) {
    sum.compute += step.compute;
    sum.io += step.io;
    sum.wait += step.wait;
  }
  return sum;
}

}  // namespace vbake
