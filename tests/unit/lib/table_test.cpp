#include "lib/resize/table.h"

#include "lib/resize/resize.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

using testing::DoubleNear;

Integers picks(const Table& table) {
  Integers inputs;
  for (const Row& row : table.rows()) inputs.push_back(row.isOutside() ? -1 : row.first);
  return inputs;
}

// What the table makes of 0, 1, 2, ...
Numbers onRamp(const Table& table) {
  Numbers outputs;
  for (const Row& row : table.rows()) {
    outputs.push_back(0);
    for (int64_t input = row.first; input < row.end(); ++input)
      outputs.back() += row.weightOf(input) * static_cast<double>(input);
  }
  return outputs;
}

TEST(Table, TheGivenScaleIsNotOutputOverInput) {
  const Kernel linear{.mode = Mode::Linear};
  EXPECT_THAT(onRamp({linear, {4, 2, Ratio::of(0.6F)}}),
              ElementsAre(DoubleNear(1.0 / 3, 1e-6), DoubleNear(2, 1e-6)));
  EXPECT_THAT(onRamp({linear, {4, 2, {1, 2}}}), ElementsAre(0.5, 2.5));
}

TEST(Table, AlignCornersUsesTheWholeLength) {
  EXPECT_THAT(onRamp({{Mode::Linear, Coordinates::AlignCorners}, {4, 2, Ratio::of(0.6F)}}),
              ElementsAre(0, 3));
}

TEST(Table, ATieIsDecidedExactlyUnlessFloat32IsAskedFor) {
  const Kernel kernel{.rounding = Rounding::PreferCeil};
  const Span span{20, 6, {3, 10}};
  EXPECT_EQ(picks({kernel, span})[4], 15);
  EXPECT_EQ(picks({kernel, span, Arithmetic::Float32})[4], 14);
  EXPECT_EQ(picks({kernel, span, Arithmetic::Float32Tolerant})[4], 15);
}

TEST(Table, Resize10RoundsUpOnlyWhenItShrinks) {
  EXPECT_THAT(picks({Kernel::legacy(Mode::Nearest), {4, 3, {3, 4}}}), ElementsAre(0, 2, 3));
  EXPECT_THAT(picks({Kernel::legacy(Mode::Nearest), {2, 3, {3, 2}}}), ElementsAre(0, 0, 1));
}

TEST(Table, ACropMarksWhatLiesOutside) {
  EXPECT_THAT(picks({{.coordinates = Coordinates::Crop}, {3, 5, {5, 3}, -0.5, 1.5}}),
              ElementsAre(-1, 0, 1, 2, -1));
}

TEST(Table, AScaleIsTheSimplestFractionThatRoundsToIt) {
  for (int64_t below = 1; below <= 300; ++below) {
    for (int64_t above = 1; above <= 300; ++above)
      ASSERT_EQ(Ratio::of(static_cast<float>(above) / static_cast<float>(below)),
                Ratio::of(above, below));
  }
  EXPECT_EQ(Ratio::of(1.001F), (Ratio{1001, 1000}));
  EXPECT_EQ(Ratio::of(0x1p-32F), (Ratio{1, int64_t{1} << 32}));
}

TEST(Lengths, ComeFromTheFloat32Product) {
  EXPECT_EQ(scaledLength(10, 0.7F), 7);
  EXPECT_EQ(scaledLength(706, 224.0F / 706), 223);
}

TEST(ElementTypes, EveryFloat16SurvivesARoundTrip) {
  for (uint16_t bits = 0; bits <= 0x7C00; ++bits)
    ASSERT_EQ(toFloat16Bits(fromFloat16Bits(bits)), bits);
  EXPECT_EQ(fromFloat16Bits(toFloat16Bits(1.0 / 3)), 0.333251953125);
}

}  // namespace
}  // namespace resize_fix::test
