#include "tools/onnx-resize-fix/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

namespace {

constexpr uint64_t kWorthShowing = uint64_t{256} << 20;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool wantsColour(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

ProgressLine::~ProgressLine() {
  if (percentShown_ >= 0) print(stderr, fmt::format("\r{:40}\r", ""));
}

void ProgressLine::update(uint64_t copied, uint64_t total) {
  if (total < kWorthShowing) return;
  const auto percent = static_cast<int>(copied * 100 / total);
  if (percent == percentShown_ || isatty(STDERR_FILENO) == 0) return;
  percentShown_ = percent;
  print(stderr,
        fmt::format("\rcopying {:.1f} GiB: {:3}%", static_cast<double>(total) / 0x1p30, percent));
}
