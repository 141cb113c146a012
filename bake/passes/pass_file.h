// A pass's HDF5 file: named arrays, each stored as one checksummed piece per block. In a
// MemoryFolder, the pieces that fit there are not written.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "bake/passes/memory_folder.h"
#include "io/hdf5_file.h"

namespace vbake {

// A file of the work folder is missing or damaged, and has to be made again.
class LostFile : public std::runtime_error {
 public:
  LostFile(Path lost, const std::string& cause)
      : std::runtime_error(cause), path(std::move(lost)) {}

  Path path;
};

struct PassPiece {
  uint64_t block = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t checksum = 0;
  const std::byte* held = nullptr;  // if it is in memory, and has no offset or checksum
};

// Blocks may be added from any thread and in any order. The file appears only on `commit`.
class PassWriter {
 public:
  explicit PassWriter(const Path& path);

  template <class T>
  void add(const std::string& array, size_t block, const std::vector<T>& values) {
    add_bytes(array, block, std::as_bytes(std::span(values)));
  }

  void commit();

 private:
  void add_bytes(const std::string& array, size_t block, std::span<const std::byte> bytes);

  Hdf5File& open_file();
  void commit_to_disk();

  Path path_;
  MemoryFolder* memory_;
  HeldFile held_;
  std::optional<StagedFile> staged_;
  std::optional<Hdf5File> file_;
  std::mutex mutex_;
  std::map<std::string, std::vector<PassPiece>> index_;
};

// Throws LostFile where the file is missing or damaged.
class PassReader {
 public:
  explicit PassReader(const Path& path);

  // False if no block added anything to `array`.
  bool has(const std::string& array) const { return index_.contains(array); }

  // Of all blocks.
  size_t count_bytes(const std::string& array) const;

  // `values` becomes empty if the block added nothing. Its allocation is reused.
  template <class T>
  void read(const std::string& array, size_t block, std::vector<T>& values) const {
    const PassPiece piece = find(array, block);
    values.resize(piece.bytes / sizeof(T));
    read_piece(array, piece, std::as_writable_bytes(std::span(values)));
  }

  template <class T>
  std::vector<T> read(const std::string& array, size_t block = 0) const {
    std::vector<T> values;
    read(array, block, values);
    return values;
  }

  // Reads every piece, to verify its checksum.
  void verify() const;

 private:
  PassPiece find(const std::string& array, size_t block) const;
  void read_piece(const std::string& array, const PassPiece& piece,
                  std::span<std::byte> bytes) const;

  Path path_;
  std::shared_ptr<const HeldFile> held_;
  std::optional<Hdf5File> file_;
  std::map<std::string, std::map<uint64_t, PassPiece>> index_;
};

// True if the file is there and every checksum holds.
bool is_intact_pass_file(const Path& path);

// Removes a damaged file, unless another task has rewritten it meanwhile, so that even a farm
// manager that checks only file names will make it again.
void discard(const LostFile& lost);

// Write and read a pass file that holds a single array of bytes.
void write_bytes_as_pass_file(const Path& path, const Bytes& bytes);
Bytes read_bytes_of_pass_file(const Path& path);

}  // namespace vbake
