#pragma once

#include "lib/forms/forms.h"
#include "lib/gate/context.h"
#include "lib/gate/gate.h"

namespace resize_fix {

// Looks for a rewrite of one node, with the user's options. -v shows why each form declines.
class Search {
 public:
  Search(const Site& site, const Resize& resize, int opset, const TargetSet& targets);
  Search(const Site& site, const Resize& resize)
      : Search(site, resize, resize.opset, site.targets()) {}

  // The first of the selected forms that passes the gate: those that keep a Resize, and then the
  // others, from the fastest or in the targets' order.
  [[nodiscard]] std::optional<Rewrite> find(std::optional<Form> except = {}) const;
  // The same among these forms, whether they are selected or not.
  [[nodiscard]] std::optional<Rewrite> findAmong(const std::vector<Form>& forms) const;

  // For a backend that is known only by running it. Nothing if the node has no such plan.
  [[nodiscard]] std::optional<Rewrite> findAlternative(const Alternative& wanted) const;

  // The rewrite, or another that costs at most a tenth more and holds at more shapes of the model's
  // inputs. Its fix says truly whether it ties the model to the declared shape.
  [[nodiscard]] std::optional<Rewrite> leastTied(std::optional<Rewrite> rewrite) const;

  // An exact replacement that takes under half the node's time on every target.
  struct Faster {
    Rewrite rewrite;
    // On the target where it gains least.
    TimeBeside time;
  };
  [[nodiscard]] std::optional<Faster> findFaster(bool isBeforeConv) const;

  // For a node with no exact form: the accepted spelling with the same shape and the least error,
  // if that is less than the targets make with the node as it is.
  struct Approximation {
    Resize resize;
    // As a share of the range of the data.
    double error;
  };
  [[nodiscard]] std::optional<Approximation> approximate() const;

 private:
  struct Candidate {
    Form form;
    Plan plan;
    double time = 0;
  };
  static std::optional<Quantization> quantizationOf(const Site& site, const Resize& resize);
  [[nodiscard]] std::vector<Form> selectedForms() const;
  [[nodiscard]] std::vector<Plan> plansOf(Form form, bool castsToFloat) const;
  [[nodiscard]] std::vector<Candidate> fromFastest(const std::vector<Form>& forms,
                                                   bool castsToFloat) const;
  [[nodiscard]] std::optional<Rewrite> findAmong(const std::vector<Form>& forms,
                                                 bool castsToFloat) const;
  [[nodiscard]] std::vector<Plan> plansToRun(Form form) const;
  [[nodiscard]] Gate::Answer fold() const;
  [[nodiscard]] std::optional<Rewrite> findHoldingFor(const Resize& free, bool alsoImage,
                                                      const Rewrite& tied) const;
  [[nodiscard]] Rewrite untie(Rewrite rewrite, const Resize& free) const;
  void logDecline(Form form, std::string_view why) const;

  Site site_;
  Gate gate_;
  Problem problem_;
};

// The plans that suit most backends, the smallest change first; or all plans. `visit` returns
// whether the plan exists for any node, and the variants of a form end at the first that does not.
void forEachAlternative(bool likely, const std::function<bool(const Alternative&)>& visit);
// "gather, variant 2"
std::string nameOf(const Alternative& plan);

// For a node that a repair or --opset replaces, and that so never reaches the pass that follows a
// runner's choice: the chosen replacement in place of the best.
std::optional<Rewrite> asChosen(std::optional<Rewrite> best, const Site& site, const Resize& resize,
                                int opset);

}  // namespace resize_fix
