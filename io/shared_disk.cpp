#include "io/shared_disk.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

namespace vbake {
namespace {

// An NFS client trusts what it knows of a folder for up to `acdirmax`, which is 60 s by default.
constexpr std::chrono::seconds kLongestHiding{75};
constexpr std::chrono::milliseconds kHiddenFilePoll{100};

constexpr int kStaleAttempts = 8;
constexpr std::chrono::milliseconds kFirstStalePause{10};

constexpr uint32_t kZfsMagic = 0x2FC12FC1;
constexpr std::array<uint32_t, 8> kLocalFileSystems{
    EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,     F2FS_SUPER_MAGIC,
    TMPFS_MAGIC,      RAMFS_MAGIC,     OVERLAYFS_SUPER_MAGIC, kZfsMagic};

bool is_on_local_disk(const Path& place) {
  Path folder = std::filesystem::absolute(place);
  struct statfs disk {};
  while (statfs(folder.c_str(), &disk) != 0 && folder.has_relative_path())
    folder = folder.parent_path();
  return std::ranges::count(kLocalFileSystems, static_cast<uint32_t>(disk.f_type)) > 0;
}

}  // namespace

std::error_code retry_if_stale(const std::function<void(std::error_code&)>& attempt) {
  for (int failures = 0;;) {
    std::error_code problem;
    attempt(problem);
    if (problem.value() != ESTALE || ++failures == kStaleAttempts) return problem;
    std::this_thread::sleep_for(kFirstStalePause * ((1 << failures) / 2));
  }
}

GracePeriod::GracePeriod(const Path& place) : end_(std::chrono::steady_clock::now()) {
  if (!is_on_local_disk(place)) end_ += kLongestHiding;
}

void GracePeriod::wait_until(const std::function<bool()>& is_seen,
                             const std::function<void()>& while_waiting) const {
  while (!is_over() && !is_seen()) {
    while_waiting();
    std::this_thread::sleep_for(kHiddenFilePoll);
  }
}

}  // namespace vbake
