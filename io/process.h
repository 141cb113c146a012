// Child processes, started without a shell.
#pragma once

#include <optional>

#include "io/descriptor.h"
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

// A child that ends when this object or this process does. Its standard input is a socket, which
// carries messages both ways.
class Process {
 public:
  // The child's output is appended to `log`. Throws if the child cannot be started.
  Process(const Argv& words, const Path& log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Returns nullopt while the child runs, then how it failed, or an empty string on success.
  std::optional<std::string> poll();

  // A message to a child that has ended is lost.
  void tell(std::string_view message) const;

  // The child's next message, or nullopt if there is none yet.
  std::optional<std::string> hear() const;

  // Tells the child that no more messages will come.
  void hang_up() { socket_ = {}; }

  void ask_to_stop();

 private:
  int id_ = 0;
  Descriptor socket_;
};

// For the child of a Process: sends `message`, and waits for the answer. Returns nullopt once the
// parent has hung up.
std::optional<std::string> ask_parent(std::string_view message);

// Redirects this process's standard output and error.
void append_own_output_to(const Path& log);

}  // namespace vbake
