#include "cluster/lease.h"

#include "io/temporary.h"

namespace vbake {
namespace {

constexpr std::chrono::days kFarmLeaseLife{7};
constexpr const char* kFarmLeaseFile = "handed-over";

}  // namespace

// Another host removes the lease of a process that is suspended for long, so it is made again.
Lease::Lease(const Path& job_folder) : file_(job_folder / (unique_name() + ".lease")) {
  create_folders(job_folder);
  write_file(file_, {});
  heartbeat_.emplace(file_, Heartbeat::IfMissing::kCreate);
}

Lease::~Lease() {
  heartbeat_.reset();
  remove_file(file_);
}

void lease_for_farm(const Path& job_folder) {
  create_folders(job_folder);
  save_file(job_folder / kFarmLeaseFile, "");
}

void end_farm_lease(const Path& job_folder) { remove_file(job_folder / kFarmLeaseFile); }

bool has_farm_lease(const Path& job_folder) {
  return age_of(job_folder / kFarmLeaseFile) < kFarmLeaseLife;
}

bool is_leased(const Path& job_folder) {
  for (const Path& file : list_folder(job_folder)) {
    if (file.extension() == ".lease" && !is_abandoned(file)) return true;
  }
  return has_farm_lease(job_folder);
}

}  // namespace vbake
