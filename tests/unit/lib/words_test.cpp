// What users type, and what they are shown.
#include <set>

#include "lib/support/error.h"
#include "lib/support/text.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

using testing::ThrowsMessage;

TEST(Printable, EscapesWhatCouldDriveATerminalAndKeepsOtherText) {
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(printable("\xff\xc0\x80\xc2\x9b\xe2\x82"), "\\xff\\xc0\\x80\\xc2\\x9b\\xe2\\x82");
  EXPECT_EQ(printable("größe/上采样"), "größe/上采样");
}

TEST(Rules, HaveOneEntryEachAndAreFoundByCodeOrName) {
  std::set<std::string_view> words;
  for (const RuleInfo& rule : allRules()) {
    EXPECT_EQ(infoOf(rule.rule).code, rule.code);
    EXPECT_TRUE(words.insert(rule.code).second && words.insert(rule.name).second);
    EXPECT_EQ(findRule(rule.code), findRule(rule.name));
  }
  EXPECT_EQ(allRules().size(), kRuleCount);
  EXPECT_THAT([] { findRule("quantised-scales"); },
              ThrowsMessage<Error>(HasSubstr("did you mean 'quantized-scales'")));
}

TEST(Rules, AnIgnoredOneIsNeitherReportedNorFixed) {
  const Fixed fixed(oneResize("float[1,3,4,4]", "int64[4] s = {0, 3, 8, 8}"), 19,
                    {.targets = TargetSet(), .rules = {{}, {Rule::InvalidSize}}});
  EXPECT_TRUE(fixed.isUntouched());
  EXPECT_THAT(fixed.left(), IsEmpty());
}

TEST(Versions, APartialOneIsEveryMatchAndAnUnknownOneTheNearestBelow) {
  EXPECT_TRUE(TargetSet({"ort-cpu@1"}).dropsQdq());
  EXPECT_TRUE(TargetSet({"ort-cpu@1.29"}).dropsQdq());
  EXPECT_FALSE(TargetSet({"ort-cpu@1.30"}).dropsQdq());
  EXPECT_FALSE(TargetSet({"ort-cpu@2"}).dropsQdq());
  EXPECT_THAT(TargetSet({"ort-cpu@1.3"}).notes(),
              ElementsAre(HasSubstr("using the oldest, 1.18.1")));
  EXPECT_THAT([] { TargetSet({"qnn_htp"}); },
              ThrowsMessage<Error>(HasSubstr("did you mean 'qnn-htp'")));
  EXPECT_THAT([] { TargetSet({"ort-cpu@new"}); }, ThrowsMessage<Error>(HasSubstr("not a version")));
}

TEST(InputShapes, TakeNamesWithColonsAndTheUsualSpellings) {
  for (const char* text : {"input:0:1,80,16", "input:0:1x80x16", "input:0:[1, 80, 16]"}) {
    EXPECT_EQ(InputShape::parse(text).name, "input:0");
    EXPECT_THAT(InputShape::parse(text).lengths, ElementsAre(1, 80, 16));
  }
  EXPECT_THAT(InputShape::parse("x:n,?,-1,4").lengths, ElementsAre(-1, -1, -1, 4));
  for (const char* text : {"x", "x:", "x:1,0", "x:1,-2", "x:1,2.5", "x:1,,2"})
    EXPECT_THROW(InputShape::parse(text), Error);
}

}  // namespace
}  // namespace resize_fix::test
