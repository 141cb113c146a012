// WORK/jobs/HASH holds a job's spec and manifest, and a record and a log for each started task.
#pragma once

#include "bake/passes/cache_key.h"
#include "kernels/device_counters.h"
#include "kernels/timeline.h"

namespace vbake {

// Everything that another process needs to rebuild a job's tasks. Only the version of vbake that
// wrote a spec can read it.
struct JobSpec {
  std::string kind;  // bake, cull or batch
  Bytes bytes;
};

// A job's tasks and files. It is stored as plain JSON, so that `status` and `gc` can read a
// manifest from any version of vbake.
struct Manifest {
  struct Entry {
    std::string name;
    std::string pass;
    std::string output;  // relative to the work folder
  };

  std::string vbake;
  CacheKey::Entries method;
  std::string kind;
  std::string subject;
  std::vector<Entry> tasks{};
  std::vector<std::string> results{};  // the job is done once these files exist
  std::set<std::string> folders{};     // every folder that the job reads or writes
};

struct TaskRecord {
  std::string host;
  int process = 0;
  int64_t start = 0;
  int64_t end = 0;        // zero while the task runs
  std::string failure;    // empty on success
  std::string lost_file;  // the fault of an input, if that was the cause
  bool is_hopeless = false;
  bool is_bad_input = false;
  bool is_device_failure = false;
  uint64_t rays = 0;
  kernel::DeviceCounters device;
  std::vector<TimeSpan> spans;

  double seconds() const { return static_cast<double>(end - start) * 1e-6; }
};

class JobFolder {
 public:
  explicit JobFolder(Path path) : path_(std::move(path)) {}

  // The same spec always gets the same folder.
  static JobFolder of(const JobSpec& spec, const Path& work);

  // The jobs in a work folder, oldest first.
  static std::vector<JobFolder> list(const Path& work);

  const Path& path() const { return path_; }
  Path work() const { return path_.parent_path().parent_path(); }
  Path manifest_file() const { return path_ / "job.json"; }
  Path log_of(const std::string& task) const { return path_ / (task + ".log"); }
  Path record_of(const std::string& task) const { return path_ / (task + ".json"); }
  // Exists once a task has waited for that file in vain, until it is made again.
  Path loss_mark_of(const Path& file) const { return path_ / file.filename().concat(".lost"); }

  // Both return nullopt if the file is missing or damaged.
  std::optional<Manifest> read_manifest() const;
  std::optional<TaskRecord> read_record(const std::string& task) const;

  // Throws if the spec is damaged, or was written by another version. On a shared disk, first waits
  // for a job that is not seen; `while_waiting` may throw.
  JobSpec read_spec(const std::function<void()>& while_waiting = [] {}) const;

  void create(const JobSpec& spec, const Manifest& manifest) const;

  void write_record(const std::string& task, const TaskRecord& record) const;

  // A log that cannot be written is no reason to fail, so this does not throw.
  void log(const std::string& task, const std::string& line) const;

 private:
  Path path_;
};

}  // namespace vbake
