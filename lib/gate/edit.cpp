#include "lib/gate/edit.h"

namespace resize_fix {

edit::Rewire edit::Rewire::of(const Node& node, size_t input, Operand operand) {
  Rewire rewire{&node, operandsOf(node)};
  rewire.inputs.resize(std::max(rewire.inputs.size(), input + 1));
  rewire.inputs[input] = std::move(operand);
  return rewire;
}

Diagnostic& Diagnostic::as(Severity severity) {
  finding.severity = severity;
  return *this;
}

Diagnostic& Diagnostic::help(std::string text) {
  finding.help = std::move(text);
  return *this;
}

Diagnostic& Diagnostic::fix(Fix fix, Edits made) {
  finding.fix = std::move(fix);
  edits = std::move(made);
  return *this;
}

Diagnostic& Diagnostic::with(std::optional<Diagnostic> companion) {
  if (companion) companions.push_back(std::move(*companion));
  return *this;
}

Diagnostic& Diagnostic::lasting() {
  lasts = true;
  return *this;
}

Diagnostic& Diagnostic::requested() {
  isRequested = true;
  return *this;
}

Diagnostic& Diagnostic::mandatory() {
  isMandatory = true;
  return requested();
}

Diagnostic& Diagnostic::silent() {
  isSilent = true;
  return mandatory();
}

Diagnostics& Diagnostics::operator+=(Diagnostics more) {
  std::ranges::move(more, std::back_inserter(*this));
  return *this;
}

}  // namespace resize_fix
