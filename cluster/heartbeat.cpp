#include "cluster/heartbeat.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <condition_variable>
#include <mutex>

namespace vbake {
namespace {

constexpr std::chrono::seconds kHeartbeatInterval{20};
constexpr std::chrono::days kFarmLeaseLife{7};
constexpr const char* kFarmLeaseFile = "handed-over";

}  // namespace

// With null times, utimensat uses the file server's clock, and needs only write access to the file.
void touch(const Path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::chrono::duration<double> age_of(const Path& path) {
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(path, missing);
  if (missing) return std::chrono::duration<double>::max();
  return std::filesystem::file_time_type::clock::now() - written;
}

Heartbeat::Heartbeat(const Path& path)
    : thread_([path](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        while (!stopped.wait_for(lock, stop, kHeartbeatInterval,
                                 [&] { return stop.stop_requested(); }))
          touch(path);
      }) {}

Lease::Lease(const Path& job_folder)
    : path_(job_folder / (unique_name() + ".lease")), heartbeat_(path_) {
  write_file(path_, {});
}

Lease::~Lease() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

void lease_for_farm(const Path& job_folder) { save_file(job_folder / kFarmLeaseFile, ""); }

void end_farm_lease(const Path& job_folder) {
  std::filesystem::remove(job_folder / kFarmLeaseFile);
}

bool is_leased(const Path& job_folder) {
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(job_folder, gone)) {
    if (entry.path().extension() == ".lease" && age_of(entry) < kHeartbeatLife) return true;
  }
  return age_of(job_folder / kFarmLeaseFile) < kFarmLeaseLife;
}

}  // namespace vbake
