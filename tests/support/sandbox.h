#pragma once

#include <set>

#include "io/files.h"

namespace vbake::test {

struct Ran {
  int status = 0;  // 128 + the signal's number, if a signal ended the process
  std::string out;
  std::string err;
};

// A temporary folder in which a test runs programs as a user would.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  Path operator/(const Path& name) const { return folder_ / name; }

  Path write(const Path& name, std::span<const uint8_t> bytes) const;
  Path write(const Path& name, const std::string& text) const;
  std::string read(const Path& name) const;

  // The names of the files at any depth under `below`, without their folders.
  std::set<std::string> files(const Path& below = {}) const;

  // Runs a line of sh, in which `vbake` is the binary under test and $SOURCE the repository.
  Ran run(const std::string& line) const;

  // Runs a line of sh as `run` does, and fails the test unless it exits 0.
  Ran must(const std::string& line) const;

  // Checks for status 2 and for each of `words` in the message.
  void check_refused(const std::string& line, const std::vector<std::string>& words) const;

  void check_valid_gltf(const std::string& name) const;

 private:
  Path folder_;
};

}  // namespace vbake::test
