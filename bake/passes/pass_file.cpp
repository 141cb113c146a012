#include "bake/passes/pass_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/hash.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

constexpr size_t kIndexColumns = 4;

const Path& create_parent_folder(const Path& path) {
  std::filesystem::create_directories(path.parent_path());
  return path;
}

std::shared_ptr<const HeldFile> find_held_file(const Path& path) {
  const MemoryFolder* memory = MemoryFolder::around(path);
  return memory != nullptr ? memory->find(path) : nullptr;
}

}  // namespace

PassWriter::PassWriter(const Path& path) : path_(path), memory_(MemoryFolder::around(path)) {
  if (memory_ == nullptr) open_file();
}

Hdf5File& PassWriter::open_file() {
  const std::lock_guard lock(mutex_);
  if (!file_)
    file_.emplace(staged_.emplace(create_parent_folder(path_)).path(), Hdf5File::Mode::kCreate);
  return *file_;
}

void PassWriter::add_bytes(const std::string& array, size_t block,
                           std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const Timed timed(SpanKind::kIo, "write " + array, bytes.size());
  if (memory_ != nullptr && memory_->make_room(bytes.size())) {
    std::vector<std::byte> copy(bytes.begin(), bytes.end());
    const std::lock_guard lock(mutex_);
    held_.pieces[array][block] = std::move(copy);
    return;
  }
  const PassPiece piece{block, open_file().append("data/" + array, bytes), bytes.size(),
                        checksum(bytes)};
  const std::lock_guard lock(mutex_);
  index_[array].push_back(piece);
}

void PassWriter::commit() {
  if (file_) commit_to_disk();
  held_.has_rest_on_disk = file_.has_value();
  if (memory_ != nullptr) memory_->commit(path_, std::move(held_));
}

void PassWriter::commit_to_disk() {
  const Timed timed(SpanKind::kIo, "close");
  // A shard may be empty; this dummy entry makes sure that the "index" group exists.
  index_["none"];
  for (const auto& [array, pieces] : index_) {
    std::vector<uint64_t> rows;
    for (const PassPiece& piece : pieces)
      rows.insert(rows.end(), {piece.block, piece.offset, piece.bytes, piece.checksum});
    file_->write("index/" + array, rows.data(), {pieces.size(), kIndexColumns});
  }
  file_->close();
  // Keep the file if a duplicate task has already written it: on NFS, replacing it would break its
  // readers.
  if (!is_intact_pass_file(path_)) staged_->commit();
}

PassReader::PassReader(const Path& path) : path_(path), held_(find_held_file(path)) {
  if (held_) {
    for (const auto& [array, pieces] : held_->pieces) {
      for (const auto& [block, bytes] : pieces)
        index_[array][block] = {block, 0, bytes.size(), 0, bytes.data()};
    }
    if (!held_->has_rest_on_disk) return;
  }
  const Timed timed(SpanKind::kIo, "open");
  if (!is_present(path)) throw LostFile(path, path.string() + " is missing");
  try {
    file_.emplace(path, Hdf5File::Mode::kRead);
    std::error_code gone;
    const uintmax_t size = std::filesystem::file_size(path, gone);
    for (const std::string& array : file_->list("index")) {
      const auto rows = file_->read<uint64_t>("index/" + array);
      for (size_t i = 0; i + kIndexColumns <= rows.size(); i += kIndexColumns) {
        if (rows[i + 2] > size) throw LostFile(path, path.string() + ": its index is damaged");
        index_[array][rows[i]] = {rows[i], rows[i + 1], rows[i + 2], rows[i + 3]};
      }
    }
  } catch (const Hdf5Failure& problem) {
    throw LostFile(path, problem.what());
  }
}

PassPiece PassReader::find(const std::string& array, size_t block) const {
  return has(array) && index_.at(array).contains(block) ? index_.at(array).at(block) : PassPiece{};
}

size_t PassReader::count_bytes(const std::string& array) const {
  size_t bytes = 0;
  if (!has(array)) return bytes;
  for (const auto& [block, piece] : index_.at(array)) bytes += piece.bytes;
  return bytes;
}

void PassReader::read_piece(const std::string& array, const PassPiece& piece,
                            std::span<std::byte> bytes) const {
  if (piece.bytes == 0) return;
  const Timed timed(SpanKind::kIo, "read " + array, piece.bytes);
  if (piece.held != nullptr) {
    std::copy_n(piece.held, bytes.size(), bytes.begin());
    return;
  }
  try {
    file_->read_at("data/" + array, piece.offset, bytes);
  } catch (const Hdf5Failure& problem) {
    throw LostFile(path_, problem.what());
  }
  if (checksum(bytes) != piece.checksum)
    throw LostFile(
        path_, fmt::format("{}: block {} of {} is damaged", path_.string(), piece.block, array));
}

void PassReader::verify() const {
  std::vector<std::byte> bytes;
  for (const auto& [array, pieces] : index_) {
    for (const auto& [block, piece] : pieces) {
      if (piece.held == nullptr) read(array, block, bytes);
    }
  }
}

bool is_intact_pass_file(const Path& path) {
  if (!find_held_file(path) && !is_present(path)) return false;
  try {
    PassReader(path).verify();
    return true;
  } catch (const LostFile&) {
    return false;
  }
}

void discard(const LostFile& lost) {
  std::error_code ignored;
  if (!is_intact_pass_file(lost.path)) std::filesystem::remove(lost.path, ignored);
}

void write_bytes_as_pass_file(const Path& path, const Bytes& bytes) {
  PassWriter file(path);
  file.add("bytes", 0, bytes);
  file.commit();
}

Bytes read_bytes_of_pass_file(const Path& path) { return PassReader(path).read<uint8_t>("bytes"); }

}  // namespace vbake
