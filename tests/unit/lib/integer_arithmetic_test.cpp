#include "lib/forms/integer_arithmetic.h"

#include <cmath>
#include <random>

#include "lib/plan/expression.h"
#include "lib/plan/float_ranges.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

// Builds expressions of numbers that it does not know, and then runs them as MNN could.
class Machine {
 public:
  Number unknown(int64_t value) {
    given_.push_back(value);
    return calculator_.read(op::Length{given_.size() - 1, ElementType::Int32});
  }
  Number known(int64_t value) {
    return calculator_.constant(ElementType::Int32, static_cast<double>(value));
  }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  double valueOf(const Number& number) {
    for (const StepId last = number.step(); values_.size() <= last;) {
      const Step& step = plan_.steps[values_.size()];
      if (const auto* length = step.as<op::Length>()) {
        values_.push_back(Constant::scalar(step.type, static_cast<double>(given_[length->axis])));
      } else if (const auto* constant = step.as<Constant>()) {
        values_.push_back(*constant);
      } else {
        const std::vector operands{&std::as_const(values_)[step.inputs.front()],
                                   &std::as_const(values_)[step.inputs.back()]};
        values_.push_back(computeExpression(step.operation, operands).value());
      }
      EXPECT_LT(std::abs(values_.back().values[0]), 0x1p24);
    }
    return values_[number.step()].values[0];
  }

 private:
  Plan plan_{ElementType::Float, Terms(4)};
  Calculator calculator_{plan_, 19};
  Integers given_;
  std::vector<Constant> values_{Constant::scalar(ElementType::Float, 0)};
};

// Small numbers, large ones and the largest are all common.
int64_t draw(std::mt19937_64& random, int64_t most) {
  const auto below = [&](int64_t end) {
    return static_cast<int64_t>(random() % static_cast<uint64_t>(end));
  };
  const int64_t spread = below(std::max<int64_t>(most >> below(22), 1));
  return below(2) == 0 ? spread + 1 : most - spread;
}

// NOLINTBEGIN(cert-msc32-c,cert-msc51-cpp): the tests must repeat.
TEST(IntegerArithmetic, DividesAProductExactly) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 4000; ++trial) {
    const int64_t times = draw(random, kLargestOperand);
    const int64_t over = draw(random, kLargestOperand);
    const int64_t along = draw(random, over) - 1;
    const int64_t plus = draw(random, 2 * kLargestOperand) - 1;
    Machine machine;
    const Number divisor = trial % 2 == 0 ? machine.unknown(over) : machine.known(over);
    const auto [quotient, remainder] = divideProduct(machine.unknown(times), machine.unknown(along),
                                                     machine.unknown(plus), divisor);
    ASSERT_EQ(toInteger(machine.valueOf(quotient)), (times * along + plus) / over);
    ASSERT_EQ(toInteger(machine.valueOf(remainder)), (times * along + plus) % over);
  }
}

TEST(IntegerArithmetic, GivesTheLengthOfAFloat32Product) {
  std::mt19937_64 random(2);
  int roundedUp = 0;
  for (const float scale : {0.7F, 0.29F, 0.6F, 1.1F, 1.7F, 0.70710677F, 0.013F, 3.3F, 10.0F / 3}) {
    for (int trial = 0; trial < 400; ++trial) {
      const int64_t most = toInteger(kLargestOperand / std::max(scale, 1.0F));
      // Multiples of 100 have products that are all but whole.
      const int64_t count = trial % 2 == 0 ? draw(random, most) : draw(random, most / 100) * 100;
      Machine machine;
      const double wanted = std::floor(static_cast<float>(count) * scale);
      ASSERT_EQ(machine.valueOf(floorOfFloatProduct(machine.unknown(count), scale)), wanted)
          << count << " x " << scale;
      roundedUp += wanted > static_cast<double>(count) * scale ? 1 : 0;
    }
  }
  EXPECT_GT(roundedUp, 100);
}

TEST(IntegerArithmetic, GivesARatioAsFloat32DividesIt) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const int64_t divisor = draw(random, 4 * kLargestOperand);
    const int64_t dividend = draw(random, divisor + 1) - 1;
    Machine machine;
    const Number over = machine.unknown(divisor);
    const Number ratio = ratioOf(machine.unknown(dividend), over, ElementType::Float);
    ASSERT_EQ(machine.valueOf(ratio), static_cast<float>(dividend) / static_cast<float>(divisor));
    ASSERT_TRUE(keepsFloatsSmall(machine.plan()));
  }
}
// NOLINTEND(cert-msc32-c,cert-msc51-cpp)

}  // namespace
}  // namespace resize_fix::test
