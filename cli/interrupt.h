// Ctrl-C and a scheduler's SIGTERM stop a bake by an exception, so that its temporary files go.
#pragma once

namespace vbake::cli {

struct Interrupted {
  int signal = 0;
};

// A second signal ends the process at once.
void defer_interrupts();

void throw_if_interrupted();

}  // namespace vbake::cli
