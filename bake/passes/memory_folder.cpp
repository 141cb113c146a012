#include "bake/passes/memory_folder.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace vbake {
namespace {

constexpr size_t kMostHeldBytes = size_t{640} << 20;

// The least of the machine's memory and the limits of the process and of its control groups.
size_t usable_memory() {
  auto least = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    least = std::min<size_t>(least, limit.rlim_cur);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (Path group = line.substr(3);; group = group.parent_path()) {
      if (size_t bytes = 0;
          std::ifstream("/sys/fs/cgroup" / group.relative_path() / "memory.max") >> bytes)
        least = std::min(least, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

std::mutex folders_mutex;
std::set<MemoryFolder*> open_folders;

}  // namespace

MemoryFolder::MemoryFolder(Path path, size_t budget) : path_(std::move(path)), budget_(budget) {
  const std::lock_guard lock(folders_mutex);
  open_folders.insert(this);
}

MemoryFolder::~MemoryFolder() {
  const std::lock_guard lock(folders_mutex);
  open_folders.erase(this);
}

size_t MemoryFolder::default_budget() { return std::min(kMostHeldBytes, usable_memory() / 8); }

MemoryFolder* MemoryFolder::around(const Path& file) {
  const std::lock_guard lock(folders_mutex);
  for (MemoryFolder* folder : open_folders) {
    if (std::ranges::mismatch(folder->path_, file).in1 == folder->path_.end()) return folder;
  }
  return nullptr;
}

std::span<const std::byte> MemoryFolder::hold(std::span<const std::byte> bytes) {
  std::unique_lock lock(mutex_);
  if (bytes.size() > budget_) return {};
  budget_ -= bytes.size();
  lock.unlock();
  std::vector<std::byte> copy(bytes.begin(), bytes.end());
  lock.lock();
  return pieces_.emplace_back(std::move(copy));
}

void MemoryFolder::commit(const Path& file, HeldFile held) {
  const std::lock_guard lock(mutex_);
  files_[file] = std::make_shared<HeldFile>(std::move(held));
}

std::shared_ptr<const HeldFile> MemoryFolder::find(const Path& file) const {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(file);
  return found != files_.end() ? found->second : nullptr;
}

}  // namespace vbake
