// What must hold between the files of the targets, which are written one by one.
#include <set>

#include "lib/target/target_set.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

TEST(Targets, EachNameAndAliasFindsItsOwnTarget) {
  for (const Target& target : allTargets()) {
    for (const std::string_view name : std::vector{target.name} + target.aliases)
      EXPECT_EQ(&findTarget(name), &target) << name;
  }
}

TEST(Targets, EachBackendHasErrorPhrasesAndItsOwnPrecedence) {
  std::set<int> precedences;
  for (const Target& target : allTargets()) {
    if (!isBackend(target)) continue;
    EXPECT_THAT(target.errors.signatures, testing::Not(IsEmpty())) << target.name;
    EXPECT_TRUE(precedences.insert(target.errors.precedence).second) << target.name;
  }
}

// Reports show a cause by itself, so what would follow a colon belongs in the limit's `detail`.
TEST(Targets, KeepDetailsOutOfTheTextThatBecomesTheCause) {
  for (const Target& target : allTargets()) {
    for (const Release& release : target.releases) {
      for (const Limit& limit : release.limits + target.tensorLimits)
        EXPECT_EQ(limit.what.find(": "), std::string_view::npos) << limit.what;
    }
  }
}

TEST(Targets, AnArithmeticMayFindTheNearestInputByItself) {
  const auto lastInputOf = [](Span span, bool isExactAtPowersOfTwo) {
    const Arithmetic::Nearest first{[](const Table&, int64_t) { return int64_t{0}; },
                                    isExactAtPowersOfTwo};
    return Table({}, span, {Arithmetic::Float32, &first}).rows().back().first;
  };
  EXPECT_EQ(lastInputOf({4, 12, {3, 1}}, true), 0);
  EXPECT_EQ(lastInputOf({4, 8, {2, 1}}, false), 0);
  EXPECT_EQ(lastInputOf({4, 8, {2, 1}}, true), 3);
}

}  // namespace
}  // namespace resize_fix::test
