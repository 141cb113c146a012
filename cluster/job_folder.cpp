#include "cluster/job_folder.h"

#include <fmt/chrono.h>

#include <fstream>

#include "bake/version.h"
#include "io/bad_input.h"
#include "io/hash.h"
#include "io/json_text.h"

namespace vbake {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::Entry, name, pass, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, vbake, method, kind, subject, tasks, results, folders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeSpan, name, kind, start, end, thread, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskRecord, host, process, start, end, failure, is_hopeless,
                                   is_bad_input, rays, spans)

namespace {

constexpr const char* kOrderFile = "order.msgpack";

std::string name_job(const std::string& kind, const Bytes& order) {
  return Digest().add(key_of(method_ingredients())).add(kind).add(order).hex();
}

Manifest make_manifest(const Path& work, const Workload& workload, const Stages& stages) {
  Manifest manifest{std::string(version()),
                    method_ingredients(),
                    workload.kind(),
                    workload.subject(),
                    {},
                    {},
                    {}};
  const auto note_folder = [&](const Path& file) {
    Path relative = file.lexically_relative(work);
    manifest.folders.insert(relative.parent_path());
    return relative;
  };
  for (const Stage& stage : stages) {
    std::ranges::for_each(stage.inputs, note_folder);
    for (const Task& task : stage.tasks) {
      manifest.tasks.push_back({task.name, task.pass, note_folder(task.output)});
      if (stage.is_result) manifest.results.push_back(manifest.tasks.back().output);
    }
  }
  return manifest;
}

}  // namespace

JobFolder JobFolder::create(const Path& work, const Workload& workload) {
  const Bytes order = workload.order();
  JobFolder folder(work / "jobs" / name_job(workload.kind(), order));
  std::filesystem::create_directories(folder.path_);
  save_file(folder.path_ / kOrderFile, as_text(order));
  const nlohmann::json manifest = make_manifest(work, workload, workload.stages(folder.path_));
  save_file(folder.manifest_file(), to_text(manifest, 1));
  return folder;
}

std::vector<JobFolder> JobFolder::list(const Path& work) {
  std::multimap<std::filesystem::file_time_type, JobFolder> by_time;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(work / "jobs", gone)) {
    const JobFolder folder(entry.path());
    const auto time = std::filesystem::last_write_time(folder.manifest_file(), gone);
    if (!gone) by_time.emplace(time, folder);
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

std::unique_ptr<Workload> JobFolder::open_workload() const {
  const auto fail = [&](const std::string& cause) {
    return std::runtime_error(fmt::format("{}: {}", path_.string(), cause));
  };
  const std::optional<Manifest> manifest = read_manifest();
  if (!manifest || !is_present(path_ / kOrderFile))
    throw fail("no job can be read there; is the work folder mounted?");
  for (const auto& [name, own] : method_ingredients()) {
    const auto planned = manifest->method.find(name);
    if (planned != manifest->method.end() && planned->second == own) continue;
    throw fail(fmt::format(
        "it was planned by another version: vbake {}, where {} is {}. "
        "This is vbake {}, where it is {}",
        manifest->vbake, name, planned == manifest->method.end() ? "unknown" : planned->second,
        version(), own));
  }
  const Bytes order = read_file(path_ / kOrderFile);
  if (name_job(manifest->kind, order) != path_.filename())
    throw fail("its order is damaged; plan it again");
  if (manifest->kind == "cull") return open_cull(order, work());
  return manifest->kind == "batch" ? open_batch(order, work()) : open_bake(order, work());
}

void JobFolder::write_record(const std::string& task, const TaskRecord& record) const {
  save_file(record_of(task), to_text(nlohmann::json(record)));
}

void JobFolder::log(const std::string& task, const std::string& line) const {
  std::ofstream(log_of(task), std::ios::app)
      << fmt::format("{:%FT%TZ} {}\n", fmt::gmtime(std::time(nullptr)), line);
}

}  // namespace vbake
