#pragma once

#include "lib/forms/forms.h"
#include "lib/gate/context.h"
#include "lib/gate/gate.h"

namespace resize_fix {

// Looks for a rewrite of one node, with the user's options. -v shows why each replacement declines.
class Search {
 public:
  Search(const Site& site, const Resize& resize, int opset, const TargetSet& targets);
  Search(const Site& site, const Resize& resize)
      : Search(site, resize, resize.opset, site.targets()) {}

  // The first of the selected replacements that passes the gate. Those that keep a Resize are tried
  // first. The others follow, fastest first or in the order that the targets prefer.
  [[nodiscard]] std::optional<Rewrite> find(std::optional<Form> except = {}) const;
  // Like find(), among these replacements, whether they are selected or not.
  [[nodiscard]] std::optional<Rewrite> findAmong(const std::vector<Form>& forms) const;

  // For a backend that is known only by running it. Nothing if the node has no such plan.
  [[nodiscard]] std::optional<Rewrite> findAlternative(const Alternative& wanted) const;

  // Returns `rewrite`, or another one that costs at most a tenth more and works at more input
  // shapes of the model. The `tie` of its Fix says accurately whether the model then accepts only
  // the declared shape.
  [[nodiscard]] std::optional<Rewrite> leastTied(std::optional<Rewrite> rewrite) const;

  // An exact replacement that takes under half the node's time on every target.
  struct Faster {
    Rewrite rewrite;
    // Measured against the node on the target where the gain is smallest.
    TimeBeside time;
  };
  [[nodiscard]] std::optional<Faster> findFaster(bool isBeforeConv) const;

  // For a node with no exact replacement: the Resize that the targets accept, with the same output
  // shape and the smallest error. That error must be smaller than the one that the targets make
  // with the original node.
  struct Approximation {
    Resize resize;
    // As a fraction of the range of the data.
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

// With `likely`, visits the plans that suit most backends, the smallest change first. Otherwise
// visits all plans. `visit` returns whether the plan exists for any node. The variants of a
// replacement end at the first one that does not exist.
void forEachAlternative(bool likely, const std::function<bool(const Alternative&)>& visit);
// "gather, variant 2"
std::string nameOf(const Alternative& plan);

// Returns the replacement that a runner has chosen, in place of `best`. This is for a node that a
// repair or --opset replaces, because such a node never reaches the pass that applies a runner's
// choice.
std::optional<Rewrite> asChosen(std::optional<Rewrite> best, const Site& site, const Resize& resize,
                                int opset);

}  // namespace resize_fix
