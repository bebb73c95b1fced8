#include "tools/onnx-resize-fix/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include "lib/os/platform.h"

namespace {

using resize_fix::platform::variable;

constexpr uint64_t kWorthShowing = uint64_t{256} << 20;

}  // namespace

bool wantsColour(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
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

bool ProgressLine::showVerifying(std::string_view step, double seconds) {
  // Padded, since it may be shorter than the last.
  if (seconds >= 1)
    show(fmt::format("{:<{}}", fmt::format("verifying, {:.0f} s: {}", seconds, step),
                     shown_.size()));
  return isatty(STDERR_FILENO) != 0;
}

void ProgressLine::clear() {
  if (!shown_.empty()) print(stderr, fmt::format("\r{:{}}\r", "", shown_.size()));
  shown_.clear();
}

void ProgressLine::show(const std::string& text) {
  if (text == shown_ || isatty(STDERR_FILENO) == 0) return;
  shown_ = text;
  print(stderr, "\r" + text);
}
