#include "lib/os/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "lib/os/platform.h"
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

void startChildOf(int parent) {
  deferrals = 0;
  // Not SIGKILL, which would leave temporary files, nor SIGTERM, which the user may have ignored.
  std::signal(SIGUSR1, handle);
  sigset_t signals{};
  sigaddset(&signals, SIGUSR1);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  platform::signalWhenParentDies(SIGUSR1);
  if (pending != 0) dieOf(pending);
  if (getppid() != parent) dieOf(SIGUSR1);
}

bool isPending() {
  return pending != 0;
}

void throwIfPending() {
  if (pending != 0) throw Error("interrupted");
}

}  // namespace resize_fix::interrupt
