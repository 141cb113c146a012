// Ctrl-C and SIGTERM stop a bake by an exception, so that its temporary files are removed.
#pragma once

namespace vbake::cli {

struct Interrupted {
  int signal = 0;
};

// Holds SIGINT, SIGTERM and SIGHUP for throw_if_interrupted. A repeated signal is fatal at once.
void defer_interrupts();

void throw_if_interrupted();

}  // namespace vbake::cli
