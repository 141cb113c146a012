#include "io/temporary.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <mutex>
#include <random>

#include "io/descriptor.h"
#include "io/hash.h"
#include "io/process.h"
#include "io/shared_disk.h"

namespace vbake {
namespace {

namespace fs = std::filesystem;

// For a process that may be alive without a heartbeat: one that is suspended, or of release 0.1,
// whose names tell no owner.
constexpr std::chrono::days kDoubtfulLife{1};

constexpr size_t kMachineDigits = 12;

// Names the set of processes whose ids this one can look up. A container has a set of its own.
const std::string& machine_name() {
  static const std::string name =
      [] {
        std::string boot;
        std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
        std::error_code unknown;
        const Path processes = fs::read_symlink("/proc/self/ns/pid", unknown);
        return Digest().add(host_name()).add(boot).add(processes.native()).hex();
      }()
          .substr(0, kMachineDigits);
  return name;
}

bool matches(const char* pattern, const Path& path) {
  const std::string name = path.filename();
  return name.find("vbake-") <= 1 &&
         g_regex_match_simple(pattern, name.c_str(), G_REGEX_RAW, GRegexMatchFlags{}) != 0;
}

bool is_temporary_folder(const Path& path) {
  return matches(R"(^vbake-[0-9a-f]{12}-\d{1,9}-[0-9a-f]{8}\.tmp$)", path);
}

bool is_own_folder(const Path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

// A symlink is followed, so that the file it points to is replaced and the link stays.
Path follow_link(const Path& path) {
  bool is_link = false;
  retry_if_stale([&](std::error_code& problem) { is_link = fs::is_symlink(path, problem); });
  return is_link ? fs::weakly_canonical(path) : path;
}

std::mutex staged_mutex;
std::map<Path, Path> targets_of_staged;

}  // namespace

std::string unique_name() {
  return fmt::format("vbake-{}-{}-{:08x}", machine_name(), getpid(), std::random_device()());
}

bool is_temporary(const Path& path) {
  return is_temporary_folder(path) ||
         matches(R"(^\.?vbake-([0-9a-f]{16}|[0-9a-f]{12}-\d{1,9}-[0-9a-f]{8})\.(partial|lease)$)",
                 path);
}

bool is_abandoned(const Path& path) {
  if (!is_temporary(path)) return false;
  const std::string name = path.filename();
  const std::string owner = name.substr(name.find('-') + 1);
  if (owner[kMachineDigits] != '-')
    return age_of(path) > (name.ends_with(".lease") ? kHeartbeatLife : kDoubtfulLife);
  // A suspended process can make a file again, but its folder holds a whole bake.
  if (!owner.starts_with(machine_name()))
    return age_of(path) > (is_temporary_folder(path) ? kDoubtfulLife : kHeartbeatLife);
  const bool has_ended =
      kill(std::stoi(owner.substr(kMachineDigits + 1)), 0) != 0 && errno == ESRCH;
  return has_ended || age_of(path) > kDoubtfulLife;
}

void remove_abandoned(const Path& folder) {
  std::error_code ignored;
  for (const Path& path : list_folder(folder, ignored)) {
    if (!is_abandoned(path)) continue;
    if (is_temporary_folder(path) && is_own_folder(path)) {
      fs::remove_all(path, ignored);
    } else {
      remove_file(path);
    }
  }
}

std::string name_for_user(const Path& path) {
  const std::lock_guard lock(staged_mutex);
  const auto staged = targets_of_staged.find(path);
  const Path& file = staged != targets_of_staged.end() ? staged->second : path;
  for (Path folder = file; folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_temporary_folder(folder))
      return fmt::format("temporary files in {}", folder.parent_path().string());
  }
  return file;
}

StagedFile::StagedFile(const Path& target)
    : target_(follow_link(target)),
      heartbeat_(target_.parent_path() / fmt::format(".{}.partial", unique_name())) {
  const std::lock_guard lock(staged_mutex);
  targets_of_staged[path()] = target;
}

StagedFile::~StagedFile() {
  remove_file(path());
  const std::lock_guard lock(staged_mutex);
  targets_of_staged.erase(path());
}

void StagedFile::commit() {
  // Sync first: after a power cut, a rename can be on the disk when the data is not.
  if (is_present(target_)) {
    const Descriptor file(open(path().c_str(), O_RDONLY | O_CLOEXEC));
    if (file < 0 || fsync(file) != 0) fail_to_write(path(), last_error());
  }
  const std::error_code problem =
      retry_if_stale([&](std::error_code& failed) { fs::rename(path(), target_, failed); });
  if (problem) fail_to_write(path(), problem);
}

TemporaryFolder::TemporaryFolder(const Path& parent)
    : heartbeat_(parent / (unique_name() + ".tmp")) {
  remove_abandoned(parent);
  if (mkdir(path().c_str(), S_IRWXU) != 0) fail_to_write(path(), last_error());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path(), ignored);
}

}  // namespace vbake
