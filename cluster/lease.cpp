#include "cluster/lease.h"

#include "io/temporary.h"

namespace vbake {
namespace {

constexpr std::chrono::days kFarmLeaseLife{7};
constexpr const char* kFarmLeaseFile = "handed-over";

}  // namespace

Lease::Lease(const Path& job_folder) : heartbeat_(job_folder / (unique_name() + ".lease")) {
  write_file(heartbeat_.path(), {});
}

Lease::~Lease() { remove_file(heartbeat_.path()); }

void lease_for_farm(const Path& job_folder) { save_file(job_folder / kFarmLeaseFile, ""); }

void end_farm_lease(const Path& job_folder) { remove_file(job_folder / kFarmLeaseFile); }

bool is_leased(const Path& job_folder) {
  for (const Path& file : list_folder(job_folder)) {
    if (file.extension() == ".lease" && !is_abandoned(file)) return true;
  }
  return age_of(job_folder / kFarmLeaseFile) < kFarmLeaseLife;
}

}  // namespace vbake
