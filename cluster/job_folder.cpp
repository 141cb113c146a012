#include "cluster/job_folder.h"

#include <fmt/chrono.h>

#include <fstream>

#include "bake/version.h"
#include "cluster/counters_json.h"
#include "io/bad_input.h"
#include "io/hash.h"
#include "io/heartbeat.h"
#include "io/json_text.h"
#include "io/shared_disk.h"

namespace vbake {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Entry, name, pass, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, vbake, method, kind, subject, tasks, results, folders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeSpan, name, kind, start, end, thread, bytes)
// An older version's records lack some of these.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TaskRecord, host, process, start, end, failure,
                                                lost_file, is_hopeless, is_bad_input,
                                                is_device_failure, rays, device, spans)

namespace {

constexpr const char* kSpecFile = "spec.msgpack";

// Tasks of an earlier run may be reading the file, and on NFS a new one would disturb them.
void save_unless_same(const Path& path, std::string_view content) {
  try {
    if (as_text(read_file(path)) == content) return touch(path);
  } catch (const BadInput&) {
    // It is missing or unreadable.
  }
  save_file(path, content);
}

}  // namespace

JobFolder JobFolder::of(const JobSpec& spec, const Path& work) {
  return JobFolder(work / "jobs" /
                   Digest().add(CacheKey::of_method().hex()).add(spec.kind).add(spec.bytes).hex());
}

void JobFolder::create(const JobSpec& spec, const Manifest& manifest) const {
  create_folders(path_);
  touch(path_);
  save_unless_same(path_ / kSpecFile, as_text(spec.bytes));
  save_unless_same(manifest_file(), to_text(nlohmann::json(manifest), 1));
}

std::vector<JobFolder> JobFolder::list(const Path& work) {
  std::multimap<std::filesystem::file_time_type, JobFolder> by_time;
  std::error_code error;
  for (const Path& entry : list_folder(work / "jobs", error)) {
    const JobFolder folder(entry);
    const auto time = std::filesystem::last_write_time(folder.manifest_file(), error);
    if (!error) by_time.emplace(time, folder);
  }
  std::vector<JobFolder> folders;
  folders.reserve(by_time.size());
  for (const auto& [time, folder] : by_time) folders.push_back(folder);
  return folders;
}

std::optional<Manifest> JobFolder::read_manifest() const {
  return read_json_as<Manifest>(manifest_file());
}

std::optional<TaskRecord> JobFolder::read_record(const std::string& task) const {
  return read_json_as<TaskRecord>(record_of(task));
}

JobSpec JobFolder::read_spec(const std::function<void()>& while_waiting) const {
  GracePeriod(path_).wait_until(
      [&] { return is_present(manifest_file()) && is_present(path_ / kSpecFile); }, while_waiting);
  const auto fail = [&](const std::string& cause) {
    return std::runtime_error(fmt::format("{}: {}", path_.string(), cause));
  };
  const std::optional<Manifest> manifest = read_manifest();
  const std::string unreadable = "no job can be read there; is the work folder mounted?";
  if (!manifest) throw fail(unreadable);
  const CacheKey method = CacheKey::of_method();
  for (const auto& [name, own] : method.entries()) {
    const auto planned = manifest->method.find(name);
    if (planned != manifest->method.end() && planned->second == own) continue;
    throw fail(fmt::format(
        "it was planned by another version: vbake {}, where {} is {}. "
        "This is vbake {}, where it is {}",
        manifest->vbake, name, planned == manifest->method.end() ? "unknown" : planned->second,
        version(), own));
  }
  if (!is_present(path_ / kSpecFile)) throw fail(unreadable);
  JobSpec spec{manifest->kind, read_file(path_ / kSpecFile)};
  if (of(spec, work()).path().filename() != path_.filename())
    throw fail("its spec is damaged; plan it again");
  return spec;
}

void JobFolder::write_record(const std::string& task, const TaskRecord& record) const {
  save_file(record_of(task), to_text(nlohmann::json(record)));
}

void JobFolder::log(const std::string& task, const std::string& line) const {
  std::ofstream(log_of(task), std::ios::app)
      << fmt::format("{:%FT%TZ} {}\n", fmt::gmtime(std::time(nullptr)), line);
}

}  // namespace vbake
