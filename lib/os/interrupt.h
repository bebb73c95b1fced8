#pragma once

// Lets Ctrl-C, SIGTERM and SIGHUP end the process without leaving a temporary file.
namespace resize_fix::interrupt {

// Only programs should call this; a program that uses the library keeps its own handlers. It also
// turns the signals of a closed pipe and of a file-size limit into write errors.
void installHandlers();

// While a Deferral exists, a signal only makes writing fail. The signal is raised when the last
// Deferral is destroyed.
class Deferral {
 public:
  Deferral();
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral();
};

bool isPending();
void throwIfPending();

// For the platform code. Its signal handler calls arrive(), and a forked child first calls
// forgetDeferrals().
void arrive(int signal);
void forgetDeferrals();

}  // namespace resize_fix::interrupt
