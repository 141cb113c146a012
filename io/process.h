// Other programs, started without a shell.
#pragma once

#include <optional>

#include "io/files.h"

namespace vbake {

using Words = std::vector<std::string>;

// As sh would read them back.
std::string to_shell_line(const Words& words);

std::string host_name();
Path own_binary();

struct Finished {
  bool succeeded = false;
  std::string out;
  std::string err;
};

// Ctrl-C does not reach it, so what it has done is always known. Throws if it cannot be started.
Finished run_to_end(const Words& words);

// A child that ends when this object or this process does.
class Process {
 public:
  // What it prints is appended to `log`. Throws if it cannot be started.
  Process(const Words& words, const Path& log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Nothing while it runs. Then how it failed, which is empty if it did not.
  std::optional<std::string> poll();

  void ask_to_stop() const;

 private:
  int id_ = 0;
};

}  // namespace vbake
