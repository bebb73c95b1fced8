#include "lib/os/interrupt.h"

#include <atomic>
#include <csignal>

#include "lib/support/error.h"

namespace resize_fix::interrupt {
namespace {

std::atomic<int> deferrals{0};
std::atomic<int> pending{0};

void dieOf(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle(int signal) {
  pending = signal;
  if (deferrals == 0) dieOf(signal);
}

}  // namespace

void installHandlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks for a signal to stay ignored.
    if (std::signal(signal, handle) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Deferral::Deferral() {
  ++deferrals;
}

Deferral::~Deferral() {
  if (--deferrals == 0 && pending != 0) dieOf(pending);
}

void forgetDeferrals() {
  deferrals = 0;
  if (pending != 0) dieOf(pending);
}

void throwIfPending() {
  if (pending != 0) throw Error("interrupted");
}

}  // namespace resize_fix::interrupt
