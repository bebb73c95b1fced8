#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/target/target.h"

namespace resize_fix {

// Why a target fails on a node.
struct Verdict {
  Failure failure;
  std::string reason;
};

// The releases that one model must run on.
class TargetSet {
 public:
  // Each is NAME or NAME@VERSION; none means generic. Throws Error, with a suggestion.
  explicit TargetSet(const std::vector<std::string>& names = {});

  // Nothing if every release computes the node rightly.
  [[nodiscard]] std::optional<Verdict> judge(const Resize& resize) const;
  // The part of that which needs no table, and so costs little.
  [[nodiscard]] std::optional<Verdict> judgeLimits(const Resize& resize) const;
  // Why no operators at all will do for this node's tensors.
  [[nodiscard]] std::optional<Verdict> judgeTensors(const Resize& resize) const;

  // The forms that all take, in the order of the first target that has one of its own.
  [[nodiscard]] std::vector<Rule> forms() const;
  [[nodiscard]] bool takes(Rule form) const;
  [[nodiscard]] bool any(bool Target::* wish) const;
  [[nodiscard]] bool miscomputesQuantizedGather(int64_t indices, int64_t bytesEach) const;
  [[nodiscard]] bool isGeneric() const;
  [[nodiscard]] bool refusesEveryResize() const;
  [[nodiscard]] bool hasUnrunBackend() const;
  [[nodiscard]] bool prefersSizes() const;
  [[nodiscard]] bool dropsQdq() const;
  [[nodiscard]] std::vector<Target::Advice> adviceOn(const Resize& resize) const;
  // About versions that had to be stood in for.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Member {
    const Target* target;
    std::vector<const Release*> releases;
  };
  void add(const std::string& name);
  static std::string label(const Member& member, const Release& release);

  std::vector<Member> members_;
  std::vector<std::string> notes_;
};

// The text of --list-targets.
std::string listTargets();

}  // namespace resize_fix
