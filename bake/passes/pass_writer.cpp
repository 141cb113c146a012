#include <fmt/core.h>

#include <algorithm>

#include "bake/passes/pass_file.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

std::vector<std::byte> add_row_checksums(const PassPiece& piece, std::span<const std::byte> bytes) {
  std::vector<std::byte> stored;
  stored.reserve(piece.stored_bytes());
  for (size_t r = 0; r < piece.count_rows(); ++r) {
    const std::span row = bytes.subspan(r * piece.row_bytes, piece.bytes_of_row(r));
    const RowChecksum sum = piece.checksum_row(r, row);
    stored.insert(stored.end(), row.begin(), row.end());
    stored.insert(stored.end(), sum.begin(), sum.end());
  }
  return stored;
}

}  // namespace

PassWriter::PassWriter(const Path& path, Origin origin)
    : path_(path),
      memory_(MemoryFolder::around(path)),
      index_{identity_of_file(path), std::move(origin)} {
  if (memory_ == nullptr) open_file();
}

Hdf5File& PassWriter::open_file() {
  const std::lock_guard lock(mutex_);
  if (!file_) {
    create_folders(path_.parent_path());
    const Path& staged = staged_.emplace(path_).path();
    retry_stale_hdf5([&] { file_.emplace(staged, Hdf5File::Mode::kCreate); });
  }
  return *file_;
}

void PassWriter::add_bytes(const std::string& array, size_t block, std::span<const std::byte> bytes,
                           size_t row_bytes) {
  if (bytes.empty()) return;
  const Timed timed(SpanKind::kIo, "write " + array, bytes.size());
  if (memory_ != nullptr && memory_->make_room(bytes.size())) {
    std::vector<std::byte> copy(bytes.begin(), bytes.end());
    const std::lock_guard lock(mutex_);
    held_.pieces[array][block] = std::move(copy);
    return;
  }
  PassPiece piece{index_.key_of(array), block, 0, bytes.size(), row_bytes};
  std::vector<std::byte> with_checksums;
  if (row_bytes > 0) bytes = with_checksums = add_row_checksums(piece, bytes);
  piece.checksum = piece.checksum_stored(bytes);
  piece.address = open_file().write_contiguous(fmt::format("data/{}/{}", array, block), bytes);
  const std::lock_guard lock(mutex_);
  index_.pieces.push_back(piece);
}

void PassWriter::commit() {
  if (file_) commit_to_disk();
  held_.origin = index_.origin;
  held_.has_rest_on_disk = file_.has_value();
  if (memory_ != nullptr) memory_->commit(path_, std::move(held_));
}

void PassWriter::commit_to_disk() {
  const Timed timed(SpanKind::kIo, "close");
  index_.write_to(*file_);
  file_->close();
  // Keep the file if a duplicate task has already written it: on NFS, replacing it would make its
  // readers open it again.
  if (!is_intact_pass_file(path_)) staged_->commit();
}

void write_bytes_as_pass_file(const Path& path, const Bytes& bytes) {
  PassWriter file(path);
  file.add("bytes", 0, bytes);
  file.commit();
}

}  // namespace vbake
