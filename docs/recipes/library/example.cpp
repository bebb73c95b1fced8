#include <iostream>

#include "lib/report/format.h"
#include "passes/process.h"

int main(int argc, char** argv) {
  using namespace resize_fix;
  if (argc != 4) return 2;
  const Outcome outcome = process({argv[1], argv[2]}, {.options = {TargetSet({argv[3]})}});
  std::cout << kTextFormat.section(outcome, {}) << outcome.error;
  return exitStatusOf(outcome.status());
}
