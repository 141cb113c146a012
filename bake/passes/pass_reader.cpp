#include <fmt/core.h>

#include <algorithm>

#include "bake/passes/pass_file.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

constexpr const char* kOtherSetup = "was made from a setup that has since been replaced";

// Wanted rows that lie no further apart than this are read in one call, with those between them.
constexpr size_t kMaxSkippedBytes = 512;

std::shared_ptr<const HeldFile> find_held_file(const Path& path) {
  const MemoryFolder* memory = MemoryFolder::around(path);
  return memory != nullptr ? memory->find(path) : nullptr;
}

// A setup that cannot be read is made again first, and its files are then judged anew.
bool has_setup_changed(const Path& path, const Origin& origin) {
  if (origin.setup.empty() || origin.setup == identity_of_file(path)) return false;
  try {
    return PassReader(path.parent_path().parent_path() / (origin.setup + ".h5")).origin() != origin;
  } catch (const LostFile&) {
    return false;
  }
}

}  // namespace

// HDF5 finds the index. The pieces are read at their addresses, by many threads at once.
class PassReader::OnDisk {
 public:
  explicit OnDisk(Path path) : path_(std::move(path)) {
    const Timed timed(SpanKind::kIo, "open");
    const Hdf5File file(path_, Hdf5File::Mode::kRead);
    index_ = PassIndex::read_from(file, path_);
    descriptor_ = file.duplicate_descriptor();
  }

  const PassIndex& index() const { return index_; }

  void read(const PassPiece& piece, std::span<std::byte> bytes) const {
    require(piece, piece.bytes == bytes.size());
    if (piece.row_bytes == 0) return read_stored(piece, bytes);
    std::vector<std::byte> stored(piece.stored_bytes());
    read_stored(piece, stored);
    for (size_t row = 0; row < piece.count_rows(); ++row)
      std::copy_n(&stored[row * piece.row_stride()], piece.bytes_of_row(row),
                  &bytes[row * piece.row_bytes]);
  }

  void read_rows(const PassPiece& piece, std::span<const uint32_t> rows,
                 std::span<std::byte> bytes) const {
    require(piece, rows.size() * piece.row_bytes == bytes.size() &&
                       (rows.back() + size_t{1}) * piece.row_bytes <= piece.bytes);
    const size_t stride = piece.row_stride();
    std::vector<std::byte> stored;
    for (size_t first = 0, end = 1; first < rows.size(); first = end++) {
      while (end < rows.size() && (rows[end] - rows[end - 1] - 1) * stride <= kMaxSkippedBytes)
        ++end;
      stored.resize((rows[end - 1] + 1 - rows[first]) * stride);
      read_at(piece, rows[first] * stride, stored);
      for (size_t i = first; i < end; ++i) {
        const std::span own(&stored[(rows[i] - rows[first]) * stride], stride);
        const std::span row = own.first(piece.row_bytes);
        require(piece,
                std::ranges::equal(piece.checksum_row(rows[i], row), own.subspan(row.size())));
        std::ranges::copy(row, &bytes[i * row.size()]);
      }
    }
  }

  void verify() const {
    std::vector<std::byte> stored;
    for (const PassPiece& piece : index_.pieces) {
      const Timed timed(SpanKind::kIo, "verify", piece.bytes);
      stored.resize(piece.stored_bytes());
      read_stored(piece, stored);
    }
  }

 private:
  void require(const PassPiece& piece, bool is_sound) const {
    if (!is_sound) throw LostFile(path_, fmt::format("is damaged in block {}", piece.block));
  }

  void read_stored(const PassPiece& piece, std::span<std::byte> stored) const {
    read_at(piece, 0, stored);
    require(piece, piece.checksum_stored(stored) == piece.checksum);
  }

  void read_at(const PassPiece& piece, size_t offset, std::span<std::byte> bytes) const {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done,
                                  static_cast<off_t>(piece.address + offset + done));
      if (count < 0) throw Hdf5Failure(path_, last_error().message());
      require(piece, count > 0);
      done += static_cast<size_t>(count);
    }
  }

  Path path_;
  PassIndex index_;
  Descriptor descriptor_;
};

PassReader::PassReader(const Path& path) : path_(path), held_(find_held_file(path)) {
  if (held_) origin_ = held_->origin;
  if (held_ && !held_->has_rest_on_disk) return;
  if (!is_present(path)) throw LostFile(path, "is missing");
  with_file([&](const OnDisk& file) { origin_ = file.index().origin; });
}

PassReader::PassReader(const Path& path, const Origin& expected) : PassReader(path) {
  if (origin_ != expected) throw LostFile(path, kOtherSetup);
}

std::shared_ptr<const PassReader::OnDisk> PassReader::on_disk() const {
  const std::lock_guard lock(mutex_);
  return on_disk_;
}

void PassReader::with_file(const std::function<void(const OnDisk&)>& read) const {
  std::shared_ptr<const OnDisk> failed;
  try {
    retry_stale_hdf5([&] {
      std::unique_lock lock(mutex_);
      if (on_disk_ == failed) {
        auto opened = std::make_shared<const OnDisk>(path_);
        if (on_disk_ && opened->index().origin != origin_) throw LostFile(path_, kOtherSetup);
        on_disk_ = std::move(opened);
      }
      failed = on_disk_;
      lock.unlock();
      read(*failed);
    });
  } catch (const Hdf5Failure& problem) {
    throw LostFile(path_, fmt::format("cannot be read ({})", problem.cause));
  }
}

std::span<const std::byte> PassReader::find_held(const std::string& array, size_t block) const {
  if (!held_ || !held_->pieces.contains(array) || !held_->pieces.at(array).contains(block))
    return {};
  return held_->pieces.at(array).at(block);
}

size_t PassReader::count_bytes(const std::string& array, size_t block) const {
  const auto file = on_disk();
  return find_held(array, block).size() + (file ? file->index().find(array, block).bytes : 0);
}

size_t PassReader::count_bytes(const std::string& array) const {
  size_t bytes = 0;
  if (held_ && held_->pieces.contains(array)) {
    for (const auto& [block, piece] : held_->pieces.at(array)) bytes += piece.size();
  }
  if (const auto file = on_disk()) {
    const uint64_t key = file->index().key_of(array);
    for (const PassPiece& piece : file->index().pieces)
      bytes += piece.array == key ? piece.bytes : 0;
  }
  return bytes;
}

void PassReader::read_piece(const std::string& array, size_t block,
                            std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  const Timed timed(SpanKind::kIo, "read " + array, bytes.size());
  if (const std::span held = find_held(array, block); !held.empty()) {
    std::copy_n(held.begin(), bytes.size(), bytes.begin());
  } else {
    with_file([&](const OnDisk& file) { file.read(file.index().find(array, block), bytes); });
  }
}

void PassReader::read_rows(const std::string& array, size_t block, std::span<const uint32_t> rows,
                           std::span<std::byte> bytes) const {
  if (rows.empty()) return;
  const Timed timed(SpanKind::kIo, "read rows of " + array, bytes.size());
  with_file(
      [&](const OnDisk& file) { file.read_rows(file.index().find(array, block), rows, bytes); });
}

void PassReader::verify() const {
  if (on_disk()) with_file([](const OnDisk& file) { file.verify(); });
}

std::optional<std::string> find_fault(const Path& path) {
  try {
    const PassReader file(path);
    if (has_setup_changed(path, file.origin())) throw LostFile(path, kOtherSetup);
    file.verify();
    return {};
  } catch (const LostFile& lost) {
    return lost.what();
  }
}

void discard(const LostFile& lost) {
  if (is_present(lost.path) && !is_intact_pass_file(lost.path)) remove_file(lost.path);
}

Bytes read_bytes_of_pass_file(const Path& path) { return PassReader(path).read<uint8_t>("bytes"); }

}  // namespace vbake
