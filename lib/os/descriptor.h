#pragma once

#include <cstdint>
#include <utility>

namespace resize_fix {

// Owns a file descriptor, or a handle on Windows.
class Descriptor {
 public:
  explicit Descriptor(intptr_t number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] intptr_t number() const { return number_; }
  explicit operator bool() const { return number_ != -1; }

 private:
  intptr_t number_;
};

}  // namespace resize_fix
