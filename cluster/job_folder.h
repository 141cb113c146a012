// WORK/jobs/HASH: what a job's tasks are, and a record and a log for each that has been started.
#pragma once

#include "bake/passes/cache_key.h"
#include "kernels/timeline.h"

namespace vbake {

// All that another process needs to rebuild a job's tasks. Only the version that wrote it can read
// it.
struct JobSpec {
  std::string kind;  // bake, cull or batch
  Bytes bytes;
};

// A job's tasks and files. It is plain JSON, so that `status` and `gc` can read that of any
// version.
struct Manifest {
  struct Entry {
    std::string name;
    std::string pass;
    std::string output;  // from the work folder
  };

  std::string vbake;
  CacheKey::Parts method;
  std::string kind;
  std::string subject;
  std::vector<Entry> tasks{};
  std::vector<std::string> results{};  // the files that make it done
  std::set<std::string> folders{};     // all that it reads or writes
};

struct TaskRecord {
  std::string host;
  int process = 0;
  int64_t start = 0;
  int64_t end = 0;      // zero while it runs
  std::string failure;  // empty if it went well
  bool is_hopeless = false;
  bool is_bad_input = false;
  uint64_t rays = 0;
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

  // These are empty where the file is missing or damaged.
  std::optional<Manifest> read_manifest() const;
  std::optional<TaskRecord> read_record(const std::string& task) const;

  // Throws if the spec is damaged, or was written by another version.
  JobSpec read_spec() const;

  void create(const JobSpec& spec, const Manifest& manifest) const;

  void write_record(const std::string& task, const TaskRecord& record) const;

  // A log that cannot be written is no reason to fail, so this does not throw.
  void log(const std::string& task, const std::string& line) const;

 private:
  Path path_;
};

}  // namespace vbake
