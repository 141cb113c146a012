#include "cli/interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace vbake::cli {
namespace {

std::atomic<int> received_signal = 0;

extern "C" void record_signal(int signal) {
  received_signal = signal;
  static_cast<void>(std::signal(signal, SIG_DFL));
}

}  // namespace

void defer_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that is already ignored, as under nohup, stays ignored.
    if (std::signal(signal, record_signal) == SIG_IGN)
      static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

void throw_if_interrupted() {
  if (received_signal != 0) throw Interrupted{received_signal};
}

}  // namespace vbake::cli
