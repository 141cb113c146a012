#pragma once

#include <set>

#include "io/files.h"

namespace vbake::test {

struct Ran {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

// A folder of its own, in which a test runs programs as a user would.
class Sandbox {
 public:
  Path operator/(const Path& name) const { return folder_.path() / name; }

  Path write(const Path& name, std::span<const uint8_t> bytes) const;
  Path write(const Path& name, const std::string& text) const;
  std::string read(const Path& name) const;

  // Names without their folders, from all depths.
  std::set<std::string> files(const Path& below = {}) const;

  // A line for sh, in which `vbake` is the binary under test and $SOURCE the repository.
  Ran run(const std::string& line) const;

  // The same, for a line that must succeed.
  Ran must(const std::string& line) const;

  // Checks for status 2 and for each of `words` in the message.
  void check_refused(const std::string& line, const std::vector<std::string>& words) const;

  void check_valid_gltf(const std::string& name) const;

 private:
  TemporaryFolder folder_;
};

}  // namespace vbake::test
