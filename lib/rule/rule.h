#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Errors and warnings are faults: a model with an error is refused, and one with a warning runs
// but is wrong, or left to the CPU. A note only informs.
enum class Severity : uint8_t { Note, Warning, Error };

enum class Rule : uint8_t {
  UnsortedNodes,
  Placeholder,
  ParameterType,
  SwappedParameters,
  ScalesAndSizes,
  WrongOperator,
  ShrinkingUpsample,
  UnavailableAttribute,
  PartialAxes,
  ConstantNode,
  InvalidAttribute,
  RepeatedNode,
  MixedTypes,
  NarrowLengths,
  StrayCast,
  QuantizedScales,
  ComputedParameter,
  OverridableParameter,
  MissingInput,
  WrongLength,
  InvalidSize,
  InvalidScale,
  DamagedScale,
  OutputMismatch,
  BakedBatch,
  BakedSize,
  StaleShape,
  Ambiguous,
  UnusualAxes,
  CropLength,
  ScalesFromShapes,
  OddLengths,
  ReusedName,
  LeadingOnes,
  UnlikeFramework,
  UnexpectedOutput,
  ScalesToSizes,
  DroppedQdq,
  NeedlessBarrier,
  FloatResize,
  TargetRefuses,
  TargetFallsBack,
  TargetMiscomputes,
  TargetAdvice,
  OpsetConversion,
  PinnedInput,
  TooLarge,
  NewerVersion,
  RecordedShape,
  UnreadInput,
  AbsentData,
  SlowResize,
  // The forms that a node can be rewritten to.
  Respell,
  WrapResize,
  SplitAxes,
  Slice,
  DepthToSpace,
  ConvTranspose,
  Gather,
  WeightedGather,
  MatMul,
  ComputedGather,
  SliceConcat,
  Fold,
};
constexpr size_t kRuleCount = static_cast<size_t>(Rule::Fold) + 1;

// The one source of --list-rules, --explain and docs/rules.md. Codes and names never change.
struct RuleInfo {
  Rule rule;
  std::string_view code;
  std::string_view name;
  Severity severity;
  std::string_view summary;
  // Markdown.
  std::string_view explanation;
  // Runtime errors that it cures, as people would search for them. "..." stands for any words.
  std::vector<std::string_view> cures{};
};

std::span<const RuleInfo> allRules();
const RuleInfo& infoOf(Rule rule);
bool isForm(Rule rule);
// Whether its repair gives a node other scales or sizes than it had, and so another output.
bool changesOutput(Rule rule);
// By code or name.
std::optional<Rule> ruleNamed(std::string_view word);
// The same. Throws Error, with a suggestion.
Rule findRule(std::string_view word);

std::string_view nameOf(Severity severity);
// A Markdown section.
std::string explain(Rule rule);

// --select and --ignore. Forms are chosen apart from the other rules, so that selecting one form
// does not switch the repairs off.
struct RuleSelection {
  std::vector<Rule> selected;
  std::vector<Rule> ignored;

  [[nodiscard]] bool includes(Rule rule) const;
};

}  // namespace resize_fix
