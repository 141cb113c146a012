// A pass's HDF5 file: named arrays, each stored as one checksummed piece per block. In a
// MemoryFolder, the pieces that fit there are not written.
#pragma once

#include <mutex>
#include <optional>

#include "bake/passes/memory_folder.h"
#include "bake/passes/pass_index.h"
#include "io/temporary.h"

namespace vbake {

// Blocks may be added from any thread and in any order. The file appears only on `commit`.
class PassWriter {
 public:
  explicit PassWriter(const Path& path, Origin origin = {});

  // With a `row_size`, in values, each row has a checksum of its own and can be read alone.
  void add(const std::string& array, size_t block, const std::ranges::contiguous_range auto& values,
           size_t row_size = 0) {
    add_bytes(array, block, std::as_bytes(std::span(values)), row_size * sizeof(values[0]));
  }

  void commit();

 private:
  void add_bytes(const std::string& array, size_t block, std::span<const std::byte> bytes,
                 size_t row_bytes);

  Hdf5File& open_file();
  void commit_to_disk();

  Path path_;
  MemoryFolder* memory_;
  HeldFile held_;
  std::optional<StagedFile> staged_;
  std::optional<Hdf5File> file_;
  std::mutex mutex_;
  PassIndex index_;
};

// Throws LostFile where the file is missing, damaged or not the right one. Any thread may read.
class PassReader {
 public:
  explicit PassReader(const Path& path);

  // For a file that must have been made from this setup.
  PassReader(const Path& path, const Origin& expected);

  const Origin& origin() const { return origin_; }

  // Of all blocks.
  size_t count_bytes(const std::string& array) const;

  // `values` becomes empty if the block added nothing. Its allocation is reused.
  template <class T>
  void read(const std::string& array, size_t block, std::vector<T>& values) const {
    values.resize(count_bytes(array, block) / sizeof(T));
    read_piece(array, block, std::as_writable_bytes(std::span(values)));
  }

  template <class T>
  std::vector<T> read(const std::string& array, size_t block = 0) const {
    std::vector<T> values;
    read(array, block, values);
    return values;
  }

  // Fills `bytes` with some rows of a piece on the disk that was added with a row size. `rows` must
  // ascend.
  void read_rows(const std::string& array, size_t block, std::span<const uint32_t> rows,
                 std::span<std::byte> bytes) const;

  // Reads every piece, to verify its checksum.
  void verify() const;

 private:
  class OnDisk;

  std::shared_ptr<const OnDisk> on_disk() const;
  std::span<const std::byte> find_held(const std::string& array, size_t block) const;
  size_t count_bytes(const std::string& array, size_t block) const;
  void read_piece(const std::string& array, size_t block, std::span<std::byte> bytes) const;

  // Opens the file anew and calls `read` again, if the disk says that it is stale.
  void with_file(const std::function<void(const OnDisk&)>& read) const;

  Path path_;
  std::shared_ptr<const HeldFile> held_;
  Origin origin_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const OnDisk> on_disk_;
};

// Says why a file cannot be used, or nothing if it is the right one and every checksum holds.
std::optional<std::string> find_fault(const Path& path);

inline bool is_intact_pass_file(const Path& path) { return !find_fault(path); }

// Removes a faulty file, unless another task has rewritten it meanwhile, so that even a farm
// manager that checks only file names will make it again.
void discard(const LostFile& lost);

// Write and read a pass file that holds a single array of bytes.
void write_bytes_as_pass_file(const Path& path, const Bytes& bytes);
Bytes read_bytes_of_pass_file(const Path& path);

}  // namespace vbake
