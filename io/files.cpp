#include "io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <memory>
#include <set>
#include <system_error>

#include "io/bad_input.h"
#include "io/descriptor.h"
#include "io/shared_disk.h"
#include "io/temporary.h"

namespace vbake {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string errno_message() { return last_error().message(); }

std::error_code try_to_read(const Path& path, Bytes& bytes) {
  std::error_code problem;
  const auto size = fs::file_size(path, problem);
  if (problem) return problem;
  bytes.resize(size);
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return last_error();
  if (size == 0 || std::fread(bytes.data(), 1, size, file.get()) == size) return {};
  return std::ferror(file.get()) != 0 ? last_error() : make_error_code(std::errc::io_error);
}

}  // namespace

Bytes read_file(const Path& path) {
  Bytes bytes;
  const std::error_code problem =
      retry_if_stale([&](std::error_code& failed) { failed = try_to_read(path, bytes); });
  if (problem) reject("{}: cannot read: {}", path.string(), problem.message());
  return bytes;
}

void write_file(const Path& path, std::span<const uint8_t> bytes) {
  const std::error_code problem = retry_if_stale([&](std::error_code& failed) {
    File file(std::fopen(path.c_str(), "wb"));
    if (!file || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) ||
        std::fclose(file.release()) != 0)
      failed = last_error();
  });
  if (problem) fail_to_write(path, problem);
}

void fail_to_write(const Path& path, const std::error_code& cause) {
  throw std::runtime_error(
      fmt::format("{}: cannot write: {}", name_for_user(path), cause.message()));
}

// create_directories takes a stale parent for one that exists, and then finds it missing.
std::error_code try_to_create_folders(const Path& folder) {
  return retry_if_stale([&](std::error_code& problem) {
    fs::create_directories(folder, problem);
    if (problem == std::errc::no_such_file_or_directory) fs::create_directories(folder, problem);
  });
}

void create_folders(const Path& folder) {
  if (const std::error_code problem = try_to_create_folders(folder)) fail_to_write(folder, problem);
}

std::error_code remove_file(const Path& path) {
  return retry_if_stale([&](std::error_code& problem) { fs::remove(path, problem); });
}

std::vector<Path> list_folder(const Path& folder) {
  std::error_code problem;
  std::vector<Path> paths = list_folder(folder, problem);
  if (problem && problem != std::errc::no_such_file_or_directory)
    throw std::runtime_error(
        fmt::format("{}: cannot list: {}", folder.string(), problem.message()));
  return paths;
}

std::vector<Path> list_folder(const Path& folder, std::error_code& failure) {
  std::vector<Path> paths;
  failure = retry_if_stale([&](std::error_code& problem) {
    paths.clear();
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, problem);
         !problem && entry != fs::directory_iterator(); entry.increment(problem))
      paths.push_back(entry->path());
  });
  return paths;
}

void save_file(const Path& path, std::string_view content) {
  StagedFile file(path);
  write_file(file.path(), {reinterpret_cast<const uint8_t*>(content.data()), content.size()});
  file.commit();
}

// An NFS client remembers that a name was absent, until its folder is opened again.
bool is_present(const Path& path) {
  bool exists = false;
  retry_if_stale([&](std::error_code& problem) {
    const Descriptor opened(open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    exists = fs::exists(path, problem);
  });
  return exists;
}

std::string to_lower(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return text;
}

Path canonical_name(const Path& path) {
  Path resolved;
  const std::error_code unreadable = retry_if_stale([&](std::error_code& failed) {
    resolved = fs::weakly_canonical(fs::absolute(path), failed);
  });
  return unreadable ? fs::absolute(path) : resolved;
}

std::string extension_of(const Path& path) { return to_lower(path.extension()); }

void require_writable(const Path& path) {
  fs::file_status status;
  const std::error_code problem =
      retry_if_stale([&](std::error_code& failed) { status = fs::status(path, failed); });
  if (status.type() == fs::file_type::none) {
    reject("{}: cannot write: {}", path.string(), problem.message());
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    reject("{}: cannot write: it is a folder or a device", path.string());
  }
  const bool locked = fs::exists(status) && access(path.c_str(), W_OK) != 0;
  if (locked) reject("{}: cannot write: {}", path.string(), errno_message());
  remove_abandoned(path.parent_path());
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

}  // namespace vbake
