#include <gmock/gmock.h>

#include "lib/report/format.h"
#include "passes/process.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

using testing::HasSubstr;

TEST(Survey, GivesTheSamePageOnAnyNumberOfThreads) {
  const Scratch scratch;
  Job job{.input = scratch.write("model.onnx", parseModel(R"(
    g (float[1,1,h,5] x) => (float[1,1,?,?] y) <float[4] s = {1, 1, 1.5, 0.7}> {
      y = Resize<nearest_mode = "ceil">(x, , s)
    })")),
          .surveyed = backendNames()};
  const Outcome alone = process(job);
  ASSERT_EQ(alone.survey.size(), job.surveyed.size()) << alone.error;
  const std::string page = kHtmlFormat.section(alone, {});
  EXPECT_THAT(page, HasSubstr("What the backend computes"));
  job.surveyThreads = 4;
  EXPECT_EQ(kHtmlFormat.section(process(job), {}), page);
}

}  // namespace
}  // namespace resize_fix::test
