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

// Throws std::runtime_error, with the name by which the user knows the file.
[[noreturn]] void fail_to_write(const Path& path, const std::error_code& cause);

// Both create a folder and those above it. The second throws as fail_to_write does.
std::error_code try_to_create_folders(const Path& folder);
void create_folders(const Path& folder);

// A file that is not there gives no error.
std::error_code remove_file(const Path& path);

// The paths of what is in a folder; none if it is missing. Throws if it cannot be read.
std::vector<Path> list_folder(const Path& folder);
std::vector<Path> list_folder(const Path& folder, std::error_code& failure);

// Replaces the file atomically.
void save_file(const Path& path, std::string_view content);

// Whether the file exists. Another host's new file may still be hidden: see GracePeriod.
bool is_present(const Path& path);

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

std::string to_lower(std::string text);

// The absolute path with symlinks resolved, so one file has one name. The file need not exist.
Path canonical_name(const Path& path);

// The extension with its dot, in lower case.
std::string extension_of(const Path& path);

// Throws BadInput unless a StagedFile could put a file at `path`. Clears the folder of what
// killed processes have left, and leaves nothing itself.
void require_writable(const Path& path);

// Throws BadInput if there is no output, or one is unwritable, an input, or named twice.
void require_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs);

}  // namespace vbake
