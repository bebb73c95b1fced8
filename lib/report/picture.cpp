#include "lib/report/picture.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace resize_fix {
namespace {

constexpr int64_t kWindow = 32;

using Colour = std::array<double, 3>;

// The pattern is squares with fine lines over them, so that any wrong pixel shows. Both are built
// from one function per axis, so each axis can be resized separately, however many taps it has.
struct Stripe {
  double square = 0;
  double line = 0;
  bool isOutside = false;
  // The backend's output is shorter than it should be.
  bool isMissing = false;
};
using Stripes = std::vector<Stripe>;

struct Window {
  int64_t first = 0;
  int64_t length = 0;
  // The side of one square, in input pixels.
  int64_t square = 1;
};

Window windowOn(const Table& wanted, const std::optional<Table>& got) {
  const int64_t length = std::max(wanted.size(), got ? got->size() : 0);
  const int64_t at = got && got->size() != wanted.size() ? length
                     : got                               ? wanted.firstDifference(*got).value_or(0)
                                                         : 0;
  const int64_t shown = std::min(length, kWindow);
  const double inputsAnOutput =
      static_cast<double>(wanted.span().input) / static_cast<double>(wanted.size());
  return {std::clamp<int64_t>(at - kWindow / 4, 0, length - shown), shown,
          std::max<int64_t>(1, std::llround(inputsAnOutput * static_cast<double>(shown) / 4))};
}

void addInput(Stripe& stripe, int64_t input, double weight, const Window& window) {
  stripe.square += weight * static_cast<double>(input / window.square % 2);
  stripe.line += weight * static_cast<double>(input % 5) / 4;
}

// The inputs that lie under the window, or a sample of them if they are many.
Stripes inputStripesOf(const Table& table, const Window& window) {
  constexpr int64_t kMostInputs = 128;
  const auto under = [&](int64_t output) {
    return static_cast<double>(output) * static_cast<double>(table.span().input) /
           static_cast<double>(table.size());
  };
  const auto first = static_cast<int64_t>(under(std::min(window.first, table.size() - 1)));
  const auto end =
      static_cast<int64_t>(std::ceil(under(std::min(window.first + window.length, table.size()))));
  const int64_t stride = (end - first + kMostInputs - 1) / kMostInputs;
  Stripes stripes;
  for (int64_t input = first; input < end; input += stride)
    addInput(stripes.emplace_back(), input, 1, window);
  return stripes;
}

Stripes stripesOf(const Table& table, const Window& window) {
  Stripes stripes;
  Row row;
  for (int64_t output = window.first; output < window.first + window.length; ++output) {
    Stripe& stripe = stripes.emplace_back(Stripe{.isMissing = output >= table.size()});
    if (stripe.isMissing) continue;
    table.fill(output, row);
    stripe.isOutside = row.isOutside();
    for (int64_t input = row.first; input < row.end(); ++input)
      addInput(stripe, input, row.weightOf(input), window);
  }
  return stripes;
}

// From 0 to 1, or NaN where the output has no such pixel.
Numbers imageOf(const Stripes& rows, const Stripes& columns, float fill) {
  Numbers image;
  for (const Stripe& y : rows) {
    for (const Stripe& x : columns) {
      const double squares = y.square + x.square - 2 * y.square * x.square;
      const double value = y.isOutside || x.isOutside ? (fill > 0 ? std::min(fill, 1.0F) : 0)
                                                      : 0.7 * squares + 0.15 * (y.line + x.line);
      image.push_back(y.isMissing || x.isMissing ? NAN : value);
    }
  }
  return image;
}

// A BMP, which needs no compression and which every browser shows.
std::string encode(const Numbers& image, size_t width, const Colour& low, const Colour& high) {
  constexpr size_t kHeaderBytes = 54;
  constexpr Colour kMissing{128, 128, 128};
  const size_t height = image.size() / width;
  const size_t rowBytes = (3 * width + 3) / 4 * 4;
  std::string file = "BM";
  // The file's size, where its pixels start, the second header's size, and 1 plane of 24 bits.
  for (const size_t field : {kHeaderBytes + rowBytes * height, size_t{0}, kHeaderBytes, size_t{40},
                             width, height, size_t{24 << 16 | 1}}) {
    for (const unsigned shift : {0U, 8U, 16U, 24U}) file += static_cast<char>(field >> shift);
  }
  file.resize(kHeaderBytes + rowBytes * height);
  for (size_t i = 0; i < image.size(); ++i) {
    // The last row comes first, and blue before red.
    const size_t at = kHeaderBytes + (height - 1 - i / width) * rowBytes + 3 * (i % width);
    for (size_t channel = 0; channel < 3; ++channel) {
      const double value = std::isnan(image[i]) ? kMissing[channel]
                                                : std::lerp(low[channel], high[channel],
                                                            std::clamp(image[i], 0.0, 1.0));
      file[at + 2 - channel] = static_cast<char>(std::lround(value));
    }
  }
  return "data:image/bmp;base64," + absl::Base64Escape(file);
}

// The axis that goes wrong, and the nearest other one that is resized.
std::vector<size_t> axesToShow(const Miscomputation& example) {
  std::vector<size_t> changed = example.wanted.changedAxes();
  const auto difference =
      example.got ? findDifference(example.wanted, *example.got, example.arithmetic) : std::nullopt;
  const size_t main = difference        ? difference->axis
                      : changed.empty() ? example.wanted.rank() - 1
                                        : changed.back();
  std::erase(changed, main);
  if (changed.empty()) return {main};
  return {std::min(main, changed.back()), std::max(main, changed.back())};
}

}  // namespace

Pictures draw(const Miscomputation& example) {
  if (example.wanted.rank() == 0 || !example.wanted.isRunnable()) return {};
  Pictures pictures;
  // With one axis, the pattern's rows pass through as they are.
  const Table unchanged(Kernel(), {kWindow, kWindow});
  std::array<Stripes, 2> wanted{stripesOf(unchanged, windowOn(unchanged, {}))};
  std::array<Stripes, 2> got = wanted;
  std::array<Stripes, 2> input = wanted;
  bool isKnown = example.got.has_value();
  const std::vector<size_t> axes = axesToShow(example);
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto right = example.wanted.table(axes[i]);
    if (!right || right->size() == 0) return {};
    const auto actual =
        example.got ? example.got->table(axes[i], example.arithmetic) : std::nullopt;
    const Window window = windowOn(*right, actual);
    const size_t side = i + 2 - axes.size();
    input.at(side) = inputStripesOf(*right, window);
    wanted.at(side) = stripesOf(*right, window);
    isKnown &= actual.has_value();
    if (actual) got.at(side) = stripesOf(*actual, window);
    pictures.window += fmt::format("{} {}..{} of axis {}", i == 0 ? "outputs" : " by", window.first,
                                   window.first + window.length - 1, axes[i]);
  }
  pictures.window += fmt::format(", from {} to {}", describe(example.wanted.inputShape()),
                                 describe(example.wanted.outputShape()));
  pictures.height = std::ssize(wanted[0]);
  pictures.width = std::ssize(wanted[1]);

  constexpr Colour kDark{16, 42, 84};
  constexpr Colour kLight{255, 232, 150};
  const Numbers right = imageOf(wanted[0], wanted[1], example.wanted.kernel.extrapolation);
  pictures.input = encode(imageOf(input[0], input[1], 0), input[1].size(), kDark, kLight);
  pictures.wanted = encode(right, wanted[1].size(), kDark, kLight);
  if (!isKnown) return pictures;
  Numbers image = imageOf(got[0], got[1], example.got->kernel.extrapolation);
  pictures.got = encode(image, wanted[1].size(), kDark, kLight);
  for (size_t i = 0; i < image.size(); ++i) {
    image[i] = std::isnan(image[i] - right[i]) ? 1 : std::abs(image[i] - right[i]);
    pictures.largestDifference = std::max(pictures.largestDifference, image[i]);
  }
  for (double& value : image) value /= std::max(pictures.largestDifference, 1e-9);
  pictures.difference = encode(image, wanted[1].size(), {0, 0, 0}, {255, 80, 60});
  return pictures;
}

}  // namespace resize_fix
