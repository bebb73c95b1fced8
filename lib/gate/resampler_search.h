#pragma once

#include "lib/gate/search.h"

namespace resize_fix {

// Looks for what can stand in the place of a resampler, with the user's options. One that has
// tables goes through Search, as a Resize does. -v shows why each form declines.
class ResamplerSearch {
 public:
  // The node must have its stored inputs.
  ResamplerSearch(const Context& context, Resampler node, int opset, const TargetSet& targets);

  // The first of the selected forms that passes the gate. It holds at other batch sizes if it can.
  [[nodiscard]] std::optional<edit::Replace> find();
  // Only the same operator, written in another way.
  [[nodiscard]] std::optional<edit::Replace> findRespelled();
  // For a backend that is known only by running it.
  [[nodiscard]] std::optional<edit::Replace> findAlternative(const Alternative& wanted);

  // Why the best form that has a plan was refused.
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
