#pragma once

// Lets SIGINT, SIGTERM and SIGHUP end the process without leaving a temporary file.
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

// For a forked child: drops the parent's deferrals, and makes the parent's death an interrupt.
void startChildOf(int parent);

}  // namespace resize_fix::interrupt
