#pragma once

#include "lib/diagnose/bisect.h"
#include "lib/execute/trials.h"
#include "lib/execute/version.h"

namespace resize_fix {

// Looks for other ways to write the Resize nodes that fail only together with their neighbours.
class Healer {
 public:
  Healer(Bench& bench, const Request& options);

  // Tries each way to write a node between its real neighbours, and then alone. Returns a Choice
  // for each node for which some way passes both tests. It never returns the same one twice. Throws
  // Error.
  std::map<std::string, Choice> cure(Specimen& result, const Request& options,
                                     const Bisection& bisection,
                                     const std::set<std::string>& hopeless);

 private:
  class Round;

  Bench& bench_;
  Subject unlowered_;
  Trials trials_;
  // A node's address, and what was written for it in a version that has failed.
  std::set<std::pair<std::string, std::string>> failed_;
};

// "opencv refuses it beside Conv 'c': ..."
Verdict verdictOn(const FailingPart& failure, const std::string& backend);

}  // namespace resize_fix
