#include "commands/gc.h"

#include <algorithm>

#include "cluster/job_folder.h"
#include "cluster/lease.h"
#include "io/bad_input.h"
#include "io/temporary.h"

namespace vbake {
namespace {

namespace fs = std::filesystem;

struct CacheEntry {
  Path folder;
  uint64_t bytes = 0;
  fs::file_time_type last_used;
  bool is_result_or_record = true;  // such folders are removed last
  std::vector<Path> abandoned;      // the temporary files and leases of killed processes
  uint64_t abandoned_bytes = 0;     // not among `bytes`
};

bool is_hash(const std::string& name) {
  return name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// Returns nullopt for a cache folder with a file that vbake did not write, since other tools name
// folders by hashes too.
std::optional<CacheEntry> read_cache_entry(const Path& folder, bool is_job) {
  std::error_code error;
  CacheEntry cached{folder, 0, fs::last_write_time(folder, error), true, {}};
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const bool is_pass_file = name.ends_with(".h5") && name.find("-of-") != std::string::npos;
    if (!is_job && !is_pass_file && !is_temporary(entry) && name != "latest.json" &&
        !name.starts_with(".nfs"))
      return {};
    const uint64_t bytes = entry.file_size(error);
    if (error) continue;
    if (is_abandoned(entry)) {
      cached.abandoned.push_back(entry);
      cached.abandoned_bytes += bytes;
    } else {
      cached.bytes += bytes;
    }
    if (!is_job && is_pass_file && !name.starts_with("consolidate") && !name.starts_with("collate"))
      cached.is_result_or_record = false;
  }
  return cached;
}

std::vector<CacheEntry> list_cache_entries(const Path& work) {
  std::vector<CacheEntry> entries;
  for (const Path& parent : {work, work / "jobs"}) {
    for (const Path& entry : list_folder(parent)) {
      std::error_code gone;
      if (!is_hash(entry.filename()) || !fs::is_directory(fs::symlink_status(entry, gone)))
        continue;
      if (auto cached = read_cache_entry(entry, parent != work)) entries.push_back(*cached);
    }
  }
  std::ranges::sort(entries, {}, [](const CacheEntry& cached) {
    return std::pair(cached.is_result_or_record, cached.last_used);
  });
  return entries;
}

// A new job folder with no manifest yet counts as in use: it is created a moment before its lease.
std::set<Path> list_folders_in_use(const Path& work) {
  std::set<Path> folders;
  for (const Path& entry : list_folder(work / "jobs")) {
    if (!is_hash(entry.filename())) continue;
    const std::optional<Manifest> manifest = JobFolder(entry).read_manifest();
    const bool is_starting = !manifest && age_of(entry) < kHeartbeatLife;
    if (!is_starting && !is_leased(entry)) continue;
    folders.insert(entry);
    for (const std::string& folder : manifest.value_or(Manifest()).folders)
      folders.insert(work / folder);
  }
  return folders;
}

// Spares a folder that a job has touched since the listing. A job that begins even later finds a
// file missing and makes it again.
bool remove_cache_entry(const CacheEntry& cached) {
  std::error_code problem;
  if (fs::last_write_time(cached.folder, problem) != cached.last_used) return false;
  fs::remove_all(cached.folder, problem);
  if (problem == std::errc::permission_denied || problem == std::errc::read_only_file_system)
    throw fs::filesystem_error("cannot remove", cached.folder, problem);
  return !problem;
}

// A work folder has jobs, or has none yet. A folder with anything else in it was named by mistake.
bool is_work_folder(const Path& folder) {
  if (is_present(folder / "jobs")) return true;
  std::error_code problem;
  const std::vector<Path> entries = list_folder(folder, problem);
  return !problem && std::ranges::all_of(entries, [](const Path& entry) {
    return is_temporary(entry) || entry.filename() == "lost+found";
  });
}

// Clearing a folder is no use of it, so its time stays as it was.
void clear_abandoned(const CacheEntry& cached) {
  if (cached.abandoned.empty()) return;
  std::error_code problem;
  const fs::file_time_type used = fs::last_write_time(cached.folder, problem);
  std::ranges::for_each(cached.abandoned, remove_file);
  if (!problem) fs::last_write_time(cached.folder, used, problem);
}

}  // namespace

GcReport collect_garbage(const Path& work, const GcOptions& options) {
  if (!options.max_bytes && !options.max_seconds) reject("give --max-size, --max-age or both");
  if (!is_work_folder(work)) reject("{}: not a work folder", work.string());
  const std::vector<CacheEntry> entries = list_cache_entries(work);
  const std::set<Path> in_use = list_folders_in_use(work);
  GcReport report;
  for (const CacheEntry& cached : entries) report.bytes_kept += cached.bytes;

  std::set<Path> removed;
  const auto sweep = [&](const auto& should_remove) {
    for (const CacheEntry& cached : entries) {
      if (in_use.contains(cached.folder) || removed.contains(cached.folder)) continue;
      if (!should_remove(cached) || (!options.dry_run && !remove_cache_entry(cached))) continue;
      removed.insert(cached.folder);
      report.bytes_kept -= cached.bytes;
      report.bytes_removed += cached.bytes;
    }
  };
  sweep([&](const CacheEntry& cached) {
    return options.max_seconds && age_of(cached.folder).count() > *options.max_seconds;
  });
  sweep([&](const CacheEntry&) {
    return report.bytes_kept > options.max_bytes.value_or(UINT64_MAX);
  });

  report.folders_removed = removed.size();
  for (const CacheEntry& cached : entries) {
    if (in_use.contains(cached.folder)) report.bytes_in_use += cached.bytes;
    report.bytes_removed += cached.abandoned_bytes;
    if (!options.dry_run) clear_abandoned(cached);
  }
  if (!options.dry_run) remove_abandoned(work);
  return report;
}

}  // namespace vbake
