// Keeps pass files in this process's memory, for a job whose files nobody else will read.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "bake/passes/pass_index.h"

namespace vbake {

// The pieces of a pass file that are held in memory, by array and block.
struct HeldFile {
  std::map<std::string, std::map<uint64_t, std::vector<std::byte>>> pieces;
  Origin origin;
  bool has_rest_on_disk = false;
};

// While one exists, it takes the pieces of all pass files below its path, until its budget is
// spent. The rest go to the disk as usual.
class MemoryFolder {
 public:
  explicit MemoryFolder(Path path, size_t budget = default_budget());
  MemoryFolder(const MemoryFolder&) = delete;
  MemoryFolder& operator=(const MemoryFolder&) = delete;
  ~MemoryFolder();

  // The one that `file` lies in, or null.
  static MemoryFolder* around(const Path& file);

  // Takes so many bytes from the budget, if it has them.
  bool make_room(size_t bytes);

  void commit(const Path& file, HeldFile held);
  std::shared_ptr<const HeldFile> find(const Path& file) const;

  // Frees what is held of files that nothing will read again. They still count as present.
  void empty_files(const std::vector<Path>& files);

 private:
  static size_t default_budget();

  Path path_;
  mutable std::mutex mutex_;
  size_t budget_;
  std::map<Path, std::shared_ptr<const HeldFile>> files_;
};

}  // namespace vbake
