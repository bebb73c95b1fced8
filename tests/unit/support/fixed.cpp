#include "tests/unit/support/fixed.h"

#include <onnx/checker.h>
#include <onnx/defs/printer.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "lib/graph/facts.h"
#include "lib/io/write_model.h"
#include "lib/report/format.h"
#include "lib/support/text.h"
#include "passes/passes.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/spellings.h"

namespace resize_fix::test {
namespace {

std::pair<std::string, Report> runTool(const std::string& bytes, const Options& options) {
  const Scratch scratch;
  ModelFile model(scratch.write("model.onnx", bytes));
  Report report = runPipeline(model, {options}, allPasses());
  writeModel(model, scratch.folder() / "fixed.onnx");
  return {contentsOf(scratch.folder() / "fixed.onnx"), std::move(report)};
}

std::string textOf(const Report& report) {
  return kTextFormat.section(
      {.model = "model", .output = "fixed", .written = true, .report = report}, {});
}

onnx::ModelProto protoOf(const std::string& bytes) {
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(bytes));
  return model;
}

// `tools/dev fuzz` starts from the models of these tests.
void offerAsSeed(const std::string& bytes) {
  if (const char* folder = std::getenv("RESIZE_FIX_SEEDS")) {
    const size_t hash = std::hash<std::string>()(bytes);
    for (const size_t optionSet : {size_t{0}, hash % 251})
      std::ofstream(fmt::format("{}/{:x}-{}", folder, hash, optionSet), std::ios::binary)
          << bytes << static_cast<char>(optionSet);
  }
}

testing::AssertionResult gives(const std::vector<Constant>& expected, const std::string& result,
                               const Report& report, const Inputs& inputs, double tolerance) {
  const auto failure = [&](const std::string& what) {
    return testing::AssertionFailure() << what << "\n"
                                       << textOf(report) << onnx::ProtoToString(protoOf(result));
  };
  if (report.faultsLeft() > 0) return failure("faults are left");
  std::vector<Constant> actual;
  try {
    actual = runModel(result, inputs, true);
  } catch (const std::exception& error) {
    return failure(error.what());
  }
  if (actual.size() != expected.size()) return failure("the outputs differ in number");
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i].shape != expected[i].shape || actual[i].type != expected[i].type ||
        expected[i].values.empty())
      return failure(fmt::format("output {} is {} {}", i, nameOf(actual[i].type),
                                 describe(termsOf(actual[i].shape))));
    for (size_t j = 0; j < expected[i].values.size(); ++j) {
      if (!(std::abs(actual[i].values[j] - expected[i].values[j]) <= tolerance))
        return failure(fmt::format("output {} has {} at {}, not {}", i, actual[i].values[j], j,
                                   expected[i].values[j]));
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace

Options forTarget(const std::string& names) {
  return {.targets = TargetSet(split(names, ','))};
}

Options unsafely(Options options) {
  options.unsafeFixes = true;
  return options;
}

Fixed::Fixed(std::string_view text, int opset, const Options& options)
    : options_(options), original_(parseModel(text, opset)) {
  offerAsSeed(original_);
  std::tie(result_, report_) = runTool(original_, options);
  const auto [again, secondReport] = runTool(result_, options);
  EXPECT_TRUE(again == result_) << "a second run changed it:\n" << textOf(secondReport);
  EXPECT_EQ(secondReport.faults(), report_.faultsLeft()) << report() << textOf(secondReport);
  if (report_.faultsLeft() > 0 || !options.rules.ignored.empty()) return;
  EXPECT_NO_THROW(onnx::checker::check_model(protoOf(result_), true)) << this->text();
}

std::vector<std::string_view> Fixed::faults(bool applied) const {
  std::vector<std::string_view> names;
  for (const Finding& finding : report_.findings) {
    if (finding.isFault() && finding.applied == applied) names.push_back(infoOf(finding.rule).name);
  }
  return names;
}

std::vector<std::string_view> Fixed::cured() const {
  return faults(true);
}
std::vector<std::string_view> Fixed::left() const {
  return faults(false);
}
std::string Fixed::report() const {
  return textOf(report_);
}
std::string Fixed::text() const {
  return onnx::ProtoToString(protoOf(result_));
}

bool Fixed::isUntouchedBy(const Options& options) const {
  return runTool(result_, options).first == result_;
}

std::string Fixed::operators() const {
  const onnx::ModelProto model = protoOf(result_);
  std::string names;
  for (const auto& node : model.graph().node())
    names += (names.empty() ? "" : " ") + node.op_type();
  return names;
}

testing::AssertionResult Fixed::computes(std::string_view right, const Inputs& inputs, int opset,
                                         double tolerance) const {
  return matches(parseModel(right, opset), inputs, tolerance);
}

testing::AssertionResult Fixed::computesAsBefore(const Inputs& inputs, double tolerance) const {
  return matches(original_, inputs, tolerance);
}

Numbers Fixed::output(const Inputs& inputs) const {
  return runModel(result_, inputs, true).at(0).values;
}

bool Fixed::isRepaired() const {
  return std::ranges::any_of(report_.edits, [](const LoggedEdit& edit) {
    return edit.fix.kind != FixKind::Exact && edit.fix.intent <= Intent::Repaired &&
           !isAboutTarget(edit.rule);
  });
}

testing::AssertionResult Fixed::matches(const std::string& right, const Inputs& inputs,
                                        double tolerance) const {
  const std::vector<Constant> expected = runModel(right, inputs, false);
  if (auto own = gives(expected, result_, report_, inputs, tolerance); !own || !isRepaired())
    return own;
  for (const auto& [name, model] : otherSpellingsOf(original_)) {
    const auto [result, report] = runTool(model, options_);
    if (auto other = gives(expected, result, report, inputs, tolerance); !other)
      return other << "\nfor the original " << name << ":\n" << onnx::ProtoToString(protoOf(model));
  }
  return testing::AssertionSuccess();
}

std::string oneResize(std::string_view input, std::string_view parameter,
                      std::string_view attributes, std::string_view output) {
  std::string unknown(input.substr(0, input.find('[')));
  unknown += "[?";
  for (auto commas = std::ranges::count(input, ','); commas > 0; --commas) unknown += ",?";
  return fmt::format(R"(g ({} x) => ({} y) <{}> {{ y = Resize{}(x, "", {}s) }})", input,
                     output.empty() ? unknown + "]" : std::string(output), parameter,
                     attributes.empty() ? "" : fmt::format("<{}>", attributes),
                     parameter.starts_with("int64") ? R"("", )" : "");
}

}  // namespace resize_fix::test
