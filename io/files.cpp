#include "io/files.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <set>
#include <system_error>

#include "io/bad_input.h"

namespace vbake {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string errno_message() { return std::generic_category().message(errno); }

[[noreturn]] void fail_to_write(const Path& path) {
  throw std::runtime_error(fmt::format("{}: cannot write: {}", path.string(), errno_message()));
}

}  // namespace

// Random rather than by process id: hosts that share a folder repeat process ids.
std::string unique_name() {
  std::random_device random;
  return fmt::format("vbake-{:08x}{:08x}", random(), random());
}

Bytes read_file(const Path& path) {
  std::error_code problem;
  const auto size = fs::file_size(path, problem);
  if (problem) reject("{}: cannot read: {}", path.string(), problem.message());
  Bytes bytes(size);
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file || (size > 0 && std::fread(bytes.data(), 1, size, file.get()) != size)) {
    reject("{}: cannot read: {}", path.string(), errno_message());
  }
  return bytes;
}

void write_file(const Path& path, std::span<const uint8_t> bytes) {
  File file(std::fopen(path.c_str(), "wb"));
  if (!file) fail_to_write(path);
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) {
    fail_to_write(path);
  }
  if (std::fclose(file.release()) != 0) fail_to_write(path);
}

void save_file(const Path& path, std::string_view content) {
  StagedFile file(path);
  write_file(file.path(), {reinterpret_cast<const uint8_t*>(content.data()), content.size()});
  file.commit();
}

// An NFS client remembers that a name was absent, until its folder is opened again.
bool is_present(const Path& path) {
  std::error_code absent;
  const fs::directory_iterator opened(path.parent_path(), absent);
  return fs::exists(path, absent);
}

std::string to_lower(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return text;
}

Path canonical_name(const Path& path) {
  std::error_code unreadable;
  const Path resolved = fs::weakly_canonical(fs::absolute(path), unreadable);
  return unreadable ? fs::absolute(path) : resolved;
}

std::string extension_of(const Path& path) { return to_lower(path.extension()); }

void require_writable(const Path& path) {
  std::error_code problem;
  const auto status = fs::status(path, problem);
  if (status.type() == fs::file_type::none) {
    reject("{}: cannot write: {}", path.string(), problem.message());
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    reject("{}: cannot write: it is a folder or a device", path.string());
  }
  const bool locked = fs::exists(status) && access(path.c_str(), W_OK) != 0;
  if (locked) reject("{}: cannot write: {}", path.string(), errno_message());
  const StagedFile probe(path);
  if (!File(std::fopen(probe.path().c_str(), "wb"))) {
    reject("{}: cannot write: {}", path.string(), errno_message());
  }
}

void require_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
  if (outputs.empty()) reject("name at least one output with -o");
  std::set<Path> seen;
  for (const Path& output : outputs) {
    std::error_code missing;
    for (const Path& input : inputs) {
      if (fs::equivalent(input, output, missing))
        reject("{}: an output may not replace the input", output.string());
    }
    require_writable(output);
    if (!seen.insert(canonical_name(output)).second)
      reject("{}: it is named as an output twice", output.string());
  }
}

// A symlink is followed, so that the file it points to is replaced and the link stays.
StagedFile::StagedFile(const Path& target)
    : target_(fs::is_symlink(target) ? fs::weakly_canonical(target) : target),
      staged_(target_.parent_path() / fmt::format(".{}.partial", unique_name())) {}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove(staged_, ignored);
}

void StagedFile::commit() {
  // Sync first: after a power cut, a rename can be on the disk when the data is not.
  if (fs::exists(target_)) {
    const File file(std::fopen(staged_.c_str(), "rb"));
    if (!file || fsync(fileno(file.get())) != 0) fail_to_write(target_);
  }
  if (std::rename(staged_.c_str(), target_.c_str()) != 0) fail_to_write(target_);
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string name = parent / "vbake-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace vbake
