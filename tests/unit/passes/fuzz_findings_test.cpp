// What the fuzzer has found. Each model goes through every set of options, as it does there.
#include "tests/fuzz/exercise.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

void expectSurvived(const std::string& text, int opset) {
  const Scratch scratch;
  for (unsigned set = 0; set < kOptionSets; ++set)
    EXPECT_NO_THROW(exercise(parseModel(text, opset), set, scratch.folder())) << "options " << set;
}

TEST(FuzzFindings, IntegersForScalesOnDataOfUnknownRank) {
  const char* model =
      R"(g (float[] x) => (float[] y) <int64[2] s = {8, 8}> { y = Resize<axes = [2, 3]>(x, "", s) })";
  expectSurvived(model, 19);
  EXPECT_THAT(Fixed(model).left(), Contains("swapped-parameters"));
}

TEST(FuzzFindings, ANeighbourThatAsksForAnImpossibleLength) {
  const char* model =
      R"(g (float[4,3,4,1] x, float[1,3,1099511627776,9] b) => (float[?,?,?,?] y) <int64[4] s = {1, 3, 16, 0}> {
    r = Resize<mode = "linear">(x, "", "", s)
    y = Add(r, b) })";
  expectSurvived(model, 19);
  EXPECT_THAT(Fixed(model, 19, unsafely()).left(), Not(IsEmpty()));
}

}  // namespace
}  // namespace resize_fix::test
