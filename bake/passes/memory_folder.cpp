#include "bake/passes/memory_folder.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace vbake {
namespace {

size_t available_memory() {
  std::ifstream sizes("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; sizes >> word;) {
    if (word == "MemAvailable:") sizes >> kibibytes;
  }
  return kibibytes << 10;
}

// The least limit of a control group and of those above it.
size_t limit_of_group(const Path& mount, Path group, const char* file) {
  size_t least = SIZE_MAX;
  for (;; group = group.parent_path()) {
    if (size_t bytes = 0; std::ifstream(mount / group.relative_path() / file) >> bytes)
      least = std::min(least, bytes);
    if (!group.has_relative_path()) return least;
  }
}

// Containers and schedulers set their limits through control groups, of version 1 or 2.
size_t usable_memory() {
  size_t least = available_memory();
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    least = std::min<size_t>(least, limit.rlim_cur);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty())
      least = std::min(least, limit_of_group("/sys/fs/cgroup", group, "memory.max"));
    if (controllers == "memory")
      least =
          std::min(least, limit_of_group("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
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

size_t MemoryFolder::default_budget() { return usable_memory() / 3; }

MemoryFolder* MemoryFolder::around(const Path& file) {
  const std::lock_guard lock(folders_mutex);
  for (MemoryFolder* folder : open_folders) {
    if (std::ranges::mismatch(folder->path_, file).in1 == folder->path_.end()) return folder;
  }
  return nullptr;
}

bool MemoryFolder::make_room(size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > budget_) return false;
  budget_ -= bytes;
  return true;
}

void MemoryFolder::empty_files(const std::vector<Path>& files) {
  const std::lock_guard lock(mutex_);
  for (const Path& file : files) files_[file] = std::make_shared<HeldFile>();
  // The pieces lay in the heaps of many threads, where no large array would reuse their memory.
  malloc_trim(0);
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
