#pragma once

// Lets Ctrl-C, SIGTERM and SIGHUP end the process without leaving a temporary file.
namespace resize_fix::interrupt {

// For programs; a library's host keeps its own handlers. Also turns the signals of a closed pipe
// and of a file-size limit into write errors.
void installHandlers();

// While one exists, a signal only makes writing fail. The last one to go raises the signal.
class Deferral {
 public:
  Deferral();
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral();
};

bool isPending();
void throwIfPending();

// For the system's own file: its handler, and the first call in a forked child.
void arrive(int signal);
void forgetDeferrals();

}  // namespace resize_fix::interrupt
