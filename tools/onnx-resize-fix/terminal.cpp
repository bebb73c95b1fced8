#include "tools/onnx-resize-fix/terminal.h"

#include <fmt/format.h>

namespace {

using namespace resize_fix;

constexpr uint64_t kWorthShowing = uint64_t{256} << 20;

}  // namespace

bool wantsColour(std::FILE* stream) {
  return platform::isTerminal(stream) && platform::variable("NO_COLOR").empty() &&
         platform::enableColour(stream);
}

void ProgressLine::showCopy(uint64_t copied, uint64_t total) {
  if (total >= kWorthShowing)
    show(fmt::format("copying {:.1f} GiB: {:3}%", static_cast<double>(total) / 0x1p30,
                     copied * 100 / total));
}

void ProgressLine::showModels(size_t done, size_t total) {
  constexpr size_t kWidth = 30;
  show(fmt::format("[{:<{}}] {}/{}", std::string(done * kWidth / total, '#'), kWidth, done, total));
}

bool ProgressLine::showStep(std::string_view work, std::string_view step, double seconds) {
  // Padded, since it may be shorter than the last.
  if (seconds >= 1)
    show(
        fmt::format("{:<{}}", fmt::format("{}, {:.0f} s: {}", work, seconds, step), shown_.size()));
  return platform::isTerminal(stderr);
}

void ProgressLine::clear() {
  if (!shown_.empty()) print(stderr, fmt::format("\r{:{}}\r", "", shown_.size()));
  shown_.clear();
}

void ProgressLine::show(const std::string& text) {
  if (text == shown_ || !platform::isTerminal(stderr)) return;
  shown_ = text;
  print(stderr, "\r" + text);
}
