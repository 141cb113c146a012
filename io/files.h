#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace vbake {

using Bytes = std::vector<uint8_t>;
using Path = std::filesystem::path;

// Throws BadInput with the path and the cause.
Bytes read_file(const Path& path);

void write_file(const Path& path, std::span<const uint8_t> bytes);

// Replaces the file atomically.
void save_file(const Path& path, std::string_view content);

// Whether the file exists, even if another host has only just created it.
bool is_present(const Path& path);

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

std::string unique_name();

std::string to_lower(std::string text);

// The absolute path with symlinks resolved, so one file has one name. The file need not exist.
Path canonical_name(const Path& path);

// The extension with its dot, in lower case.
std::string extension_of(const Path& path);

// Throws BadInput unless a StagedFile could put a file at `path`. Leaves nothing behind.
void require_writable(const Path& path);

// Throws BadInput if there is no output, or one is unwritable, an input, or named twice.
void require_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs);

// A file that is written under a temporary name beside its target, so that nobody sees half of it.
// Without a commit it is removed, and the target stays as it was.
class StagedFile {
 public:
  explicit StagedFile(const Path& target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const Path& path() const { return staged_; }
  void commit();

 private:
  Path target_;
  Path staged_;
};

// A new folder, removed with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace vbake
