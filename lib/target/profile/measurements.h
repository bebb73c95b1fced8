#pragma once

#include <bitset>
#include <unordered_map>

#include "lib/target/profile/common_causes.h"
#include "lib/target/profile/interpretation.h"
#include "lib/target/profile/profile.h"

namespace resize_fix {

// What follows from a profile for nodes that were not among its probes.
//
// An operation is trusted if each of its features was in a probe that passed. For a resampling
// node, the same must also hold for each pair of its main features. A "surprise" is a probe that
// failed although these rules would trust it: its fault depends on another combination of features.
// The combinations of its features that never passed are then distrusted too, and so is a
// resampling operator that has several surprises. A Resize with a CommonCause is never trusted, and
// its failure is no surprise.
class Measurements {
 public:
  // Throws Error if the profile has more features than any real one.
  explicit Measurements(Profile profile);
  Measurements(const Measurements&) = delete;
  Measurements& operator=(const Measurements&) = delete;

  struct Objection {
    Failure failure;
    // Completes "the backend refuses ...".
    std::string what;
    // What the backend said, or nothing.
    std::string message{};
  };
  [[nodiscard]] std::optional<Objection> objectionTo(const NodeKind& kind) const;
  // A stricter test, for a trusted node that the tool itself would write. The tool tries many
  // rewrites, so it would find every gap in the measurements. For a Resize, all pairs of its
  // features must have passed, and so must each triple that it shares with a probe whose output was
  // wrong. It is also doubted unless it enlarges by a whole factor. Any other operation is doubted
  // if it was in a failure that no single feature explains.
  [[nodiscard]] std::optional<Objection> objectionToWriting(const NodeKind& kind) const;
  // Like objectionTo(kind), for a node in a model of this opset.
  [[nodiscard]] std::optional<Objection> objectionTo(const std::optional<NodeKind>& kind,
                                                     int opset) const;
  // For a node with known dimensions: an interpretation that the backend may have, and that gives
  // other values than the node's own.
  [[nodiscard]] std::optional<Interpretation> misreadingOf(const Resize& resize) const;

  // For each failed probe, in the profile's order, the simplest cause that fits it.
  [[nodiscard]] std::vector<Objection> causes() const;
  // The modes that have so many surprises that none of their nodes is kept.
  [[nodiscard]] std::vector<std::string> distrustedModes() const;
  [[nodiscard]] size_t surprisesOf(const std::string& subject) const;
  [[nodiscard]] bool takesDynamicShapes() const { return takesDynamicShapes_; }
  [[nodiscard]] const Profile& profile() const { return profile_; }

 private:
  // A set of one subject's features, by their numbers.
  using Mask = std::bitset<256>;
  // Which combinations of features are looked at, from the simplest.
  enum class Depth : uint8_t { Operator, Features, MainPairs, Pairs, Triples, Beyond };
  static constexpr std::array kDepths{Depth::Operator, Depth::Features, Depth::MainPairs,
                                      Depth::Pairs, Depth::Triples};

  struct Suspect {
    Mask features;
    // Its place in failures_.
    size_t failure;
  };
  struct Subject {
    std::string name;
    Depth usualDepth = Depth::Features;
    std::vector<std::string> features{};
    std::unordered_map<std::string, size_t> numbers{};
    Mask mainFeatures{};
    Mask nchw{};
    Mask nhwc{};
    std::vector<Mask> passed{};
    std::vector<Suspect> suspects{};
    size_t surprises = 0;
    Mask inEverySurprise = Mask().set();
    // It was in a failure that no single feature explains.
    bool isErratic = false;

    // Calls `visit` for each combination of these features that never passed, until it returns
    // false.
    void forEachUnproved(Mask among, Depth depth,
                         const std::function<bool(const Mask&)>& visit) const;
    [[nodiscard]] bool hasUnproved(const Mask& among, Depth depth) const;
    // If the subject has too many surprises, returns the features of the nodes that are therefore
    // distrusted.
    [[nodiscard]] std::optional<Mask> distrusted() const;
    // Features that no probe had are left out of the mask.
    [[nodiscard]] Mask maskOf(const std::vector<std::string>& names) const;
    [[nodiscard]] std::vector<std::string> namesOf(const Mask& combination) const;
    [[nodiscard]] std::string describe(const Mask& combination) const;
  };
  struct FailedProbe {
    const Profile::FailedProbe* probe;
    std::vector<std::pair<Subject*, Mask>> kinds{};
    // The first depth at which the probe has a combination that never passed.
    Depth depth = Depth::Beyond;
    std::optional<Objection> commonCause{};
  };
  struct Blame {
    Objection objection;
    // The number of failed probes that point to it.
    size_t failures;
  };

  [[nodiscard]] std::optional<Objection> objectionUpTo(const NodeKind& kind, Depth least) const;
  std::pair<Subject*, Mask> enter(const NodeKind& kind);
  void addFailure(const Profile::FailedProbe& probe);
  // Of the combinations that never passed, the one that the most failed probes have.
  [[nodiscard]] std::optional<Blame> blame(const Subject& subject, const Mask& among,
                                           Depth depth) const;
  [[nodiscard]] std::optional<Objection> objectionFromCommonCause(const NodeKind& kind) const;
  [[nodiscard]] std::optional<Objection> objectionFromSurprises(const Subject& subject,
                                                                const Mask& features,
                                                                bool isToBeWritten) const;
  [[nodiscard]] std::optional<Objection> objectionFromOtherModes(const Subject& subject,
                                                                 const NodeKind& kind) const;

  Profile profile_;
  std::map<std::string, Subject> subjects_;
  std::vector<FailedProbe> failures_;
  std::vector<CommonCause> commonCauses_;
  bool takesDynamicShapes_ = false;
  // If one of these is true, the backend's sampling of other nodes says nothing about such nodes.
  bool hasKernelsForNhwc_ = false;
  bool hasKernelsForWholeFactors_ = false;
};

}  // namespace resize_fix
