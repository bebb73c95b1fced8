#pragma once

#include "lib/forms/forms.h"
#include "lib/gate/gate.h"
#include "lib/pipeline/context.h"

namespace resize_fix {

Variants variantsOf(Form form, const Problem& problem);

// Looks for a rewrite of one node, with the user's options. -v shows why each form declines.
class Search {
 public:
  Search(const Site& site, const Resize& resize, int opset, const TargetSet& targets);
  Search(const Site& site, const Resize& resize)
      : Search(site, resize, resize.opset, site.targets()) {}

  // The first of the selected forms that passes the gate, in the targets' order.
  [[nodiscard]] std::optional<Rewrite> find(std::optional<Form> except = {}) const;
  // The same among these forms, whether they are selected or not.
  [[nodiscard]] std::optional<Rewrite> findAmong(const std::vector<Form>& forms) const;

  // For a node with no exact form: the accepted spelling with the same shape and the least error,
  // if that is less than the targets make with the node as it is.
  struct Approximation {
    Resize resize;
    // As a share of the range of the data.
    double error;
  };
  [[nodiscard]] std::optional<Approximation> approximate() const;

 private:
  [[nodiscard]] std::vector<Plan> plansOf(Form form) const;

  Site site_;
  Gate gate_;
  Problem problem_;
};

}  // namespace resize_fix
