#include "lib/os/interrupt.h"

#include <atomic>

#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix::interrupt {
namespace {

std::atomic<int> deferrals{0};
std::atomic<int> pending{0};

void dieIfPending() {
  if (pending != 0) platform::dieOf(pending);
}

}  // namespace

void installHandlers() {
  platform::catchInterrupts();
}

Deferral::Deferral() {
  // On Windows a signal arrives in a thread of its own, which may be ending the process right now.
  if (deferrals++ == 0) dieIfPending();
}

Deferral::~Deferral() {
  if (--deferrals == 0) dieIfPending();
}

bool isPending() {
  return pending != 0;
}

void throwIfPending() {
  if (pending != 0) throw Error("interrupted");
}

void arrive(int signal) {
  pending = signal;
  if (deferrals == 0) dieIfPending();
}

void forgetDeferrals() {
  deferrals = 0;
  dieIfPending();
}

}  // namespace resize_fix::interrupt
