#pragma once

#include "lib/execute/expected_outputs.h"
#include "lib/resize/reading.h"

namespace resize_fix {

// Searches for the interpretations (Reading) of some nodes with which a model gives the expected
// outputs. It first tries one interpretation for all nodes of a mode, then one for all nodes with
// the same attributes, and then goes node by node.
class ReadingSearch {
 public:
  struct Suspect {
    std::string address;
    std::string place;
    // The node with the dimensions that it has for the user's inputs.
    Resize resize;
  };
  using Trial = std::function<Fit(const Proposals&)>;

  // `start` is the fit with no proposals. With `triesOwn`, the interpretation that a node already
  // has is proposed too.
  ReadingSearch(std::vector<Suspect> suspects, Trial trial, Fit start, bool triesOwn);

  // An exception from `trial` ends the search. The best fit so far is kept.
  void run();

  [[nodiscard]] const Fit& fit() const { return fit_; }
  [[nodiscard]] bool hasMatch() const { return matches(fit_); }
  [[nodiscard]] size_t runs() const { return runs_; }
  // The proposals that gave the best fit, each with its evidence.
  [[nodiscard]] Proposals proposals() const;
  // "Pillow's bilinear for Resize 'a' and 3 more". Empty if nothing came nearer than the start.
  [[nodiscard]] std::string describeBest() const;

 private:
  using Group = std::vector<const Suspect*>;
  // Stands for all the interpretations that give the same tables in this sample.
  struct Candidate {
    Reading reading;
    std::vector<std::string> names;
  };
  using Choices = std::map<std::string, Candidate>;

  [[nodiscard]] bool matches(const Fit& fit) const;
  [[nodiscard]] std::vector<Group> groups() const;
  [[nodiscard]] static std::vector<Candidate> candidatesFor(const Group& group);
  [[nodiscard]] std::optional<Choices> choicesWith(const Group& group,
                                                   const Candidate& candidate) const;
  void improve(const Group& group, bool triesLibraries);

  std::vector<Suspect> suspects_;
  Trial trial_;
  Fit start_;
  bool triesOwn_;
  Choices choices_;
  Fit fit_;
  size_t runs_ = 0;
};

}  // namespace resize_fix
