#include "cli/interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace vbake::cli {
namespace {

std::atomic<int> received = 0;

extern "C" void remember(int signal) {
  received = signal;
  static_cast<void>(std::signal(signal, SIG_DFL));
}

}  // namespace

void defer_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, remember) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

void throw_if_interrupted() {
  if (received != 0) throw Interrupted{received};
}

}  // namespace vbake::cli
