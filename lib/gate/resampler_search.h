#pragma once

#include "lib/gate/search.h"

namespace resize_fix {

// Looks for a replacement for a resampler, with the user's options. A resampler that has tables
// goes through Search, as a Resize does. -v shows why each replacement declines.
class ResamplerSearch {
 public:
  // `node` must have been through withStoredInputs().
  ResamplerSearch(const Context& context, Resampler node, int opset, const TargetSet& targets);

  // The first of the selected replacements that passes the gate. If possible, the result also works
  // at other batch sizes.
  [[nodiscard]] std::optional<edit::Replace> find();
  // Looks only for the same operator with equivalent attributes.
  [[nodiscard]] std::optional<edit::Replace> findRespelled();
  // For a backend that is known only by running it.
  [[nodiscard]] std::optional<edit::Replace> findAlternative(const Alternative& wanted);

  // Why the gate refused the best replacement that had a plan.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  [[nodiscard]] std::optional<Rewrite> findFor(const Resampler& node);
  [[nodiscard]] std::optional<Rewrite> findAmong(const Resampler& node,
                                                 const std::vector<Form>& forms, bool takesDoubted);
  [[nodiscard]] std::optional<Resampler> atOtherShapes() const;
  [[nodiscard]] std::optional<edit::Replace> editOf(std::optional<Rewrite> rewrite) const;

  Site site_;
  Resampler node_;
  Gate gate_;
  std::string refusal_;
};

}  // namespace resize_fix
