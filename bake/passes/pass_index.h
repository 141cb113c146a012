// The table of contents of a pass file. It says which file this is, and where its pieces lie.
#pragma once

#include <algorithm>

#include "io/hdf5_file.h"

namespace vbake {

// A file of the work folder is missing, damaged or not the right one, and has to be made again.
class LostFile : public std::runtime_error {
 public:
  // `fault` completes a sentence about the file, as "is missing" does.
  LostFile(Path lost, const std::string& fault);

  Path path;
};

// The setup that a file was made from. Unlike GPUs make unlike setups under one key, so a setup
// that is made again may not fit the files of the first.
struct Origin {
  std::string setup;  // its identity; empty for a file that depends on none
  std::string digest;

  bool operator==(const Origin&) const = default;
};

// What a file at this path must be: KEY/PASS-SHARD-of-SHARDS.
std::string identity_of_file(const Path& path);

using RowChecksum = std::array<std::byte, 4>;

struct PassPiece {
  uint64_t array = 0;  // see PassIndex::key_of
  uint64_t block = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;      // without the rows' checksums
  uint64_t row_bytes = 0;  // if not zero, each row of this size is followed by a RowChecksum
  uint64_t checksum = 0;

  std::pair<uint64_t, uint64_t> place() const { return {array, block}; }
  uint64_t count_rows() const { return row_bytes > 0 ? (bytes + row_bytes - 1) / row_bytes : 0; }
  uint64_t bytes_of_row(size_t row) const { return std::min(row_bytes, bytes - row * row_bytes); }
  uint64_t row_stride() const { return row_bytes + sizeof(RowChecksum); }
  uint64_t stored_bytes() const { return bytes + count_rows() * sizeof(RowChecksum); }

  uint64_t checksum_stored(std::span<const std::byte> stored) const;
  RowChecksum checksum_row(size_t row, std::span<const std::byte> values) const;
};

struct PassIndex {
  std::string identity;
  Origin origin{};
  std::vector<PassPiece> pieces{};  // sorted by place, once written

  // Depends on the identity. It seeds the checksums of the array's pieces, so none of them passes
  // in another file.
  uint64_t key_of(const std::string& array) const;

  // An empty piece, if there is none.
  PassPiece find(const std::string& array, size_t block) const;

  void write_to(Hdf5File& file);

  // Throws LostFile unless the index is whole and is that of the file at `path`.
  static PassIndex read_from(const Hdf5File& file, const Path& path);
};

}  // namespace vbake
