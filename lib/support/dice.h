#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace resize_fix {

// A pseudo-random number in [0, 1), which is the same on every system.
inline double noiseAt(uint64_t seed, int64_t index) {
  // The finalizer of SplitMix64.
  uint64_t bits =
      (seed + 1) * 0x9E3779B97F4A7C15 + static_cast<uint64_t>(index) * 0xD1B54A32D192ED03;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
}

// A series of such random choices. Roll at most once in the arguments of one call, since compilers
// evaluate those in either order.
class Dice {
 public:
  Dice(uint64_t seed, int64_t index)
      : seed_(static_cast<uint64_t>(noiseAt(seed, index) * 0x1p53)) {}

  double between(double low, double high) { return low + (high - low) * noiseAt(seed_, ++rolls_); }
  bool chance(double share) { return between(0, 1) < share; }
  int64_t below(int64_t count) {
    return static_cast<int64_t>(between(0, static_cast<double>(count)));
  }
  template <typename Item>
  Item oneOf(std::initializer_list<Item> items) {
    return *std::next(items.begin(), below(std::ssize(items)));
  }
  double among(std::initializer_list<double> numbers) { return oneOf(numbers); }

 private:
  uint64_t seed_;
  int64_t rolls_ = 0;
};

}  // namespace resize_fix
