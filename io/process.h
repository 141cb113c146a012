// Child processes, started without a shell.
#pragma once

#include <optional>

#include "io/files.h"

namespace vbake {

using Argv = std::vector<std::string>;

// Quotes and joins the words so that sh would read them back unchanged.
std::string to_shell_line(const Argv& words);

std::string host_name();
Path executable_path();

struct ProcessResult {
  bool succeeded = false;
  std::string out;
  std::string err;
};

// Runs a program and waits for it. Ctrl-C does not reach the child, so its outcome is always known.
// Throws if it cannot be started.
ProcessResult run_and_wait(const Argv& words);

// A child that ends when this object or this process does.
class Process {
 public:
  // The child's output is appended to `log`. Throws if the child cannot be started.
  Process(const Argv& words, const Path& log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Returns nullopt while the child runs, then how it failed, or an empty string on success.
  std::optional<std::string> poll();

  void ask_to_stop() const;

 private:
  int id_ = 0;
};

}  // namespace vbake
