#include "lib/graph/element_type.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>

namespace resize_fix {
namespace {

// To the nearest number with `digits` binary digits, ties to even.
double roundedToDigits(double value, int digits, int lowestExponent) {
  if (!std::isfinite(value) || value == 0) return value;
  const int exponent = std::max(std::ilogb(value), lowestExponent) - (digits - 1);
  return std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent);
}

}  // namespace

std::string nameOf(ElementType type) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"unknown", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool",
       "float16", "double", "uint32", "uint64", "complex64", "complex128", "bfloat16"});
  const auto number = static_cast<size_t>(type);
  return number < kNames.size() ? std::string(kNames[number])
                                : "type " + std::to_string(static_cast<int>(type));
}

bool isFloating(ElementType type) {
  using enum ElementType;
  return type == Float || type == Double || type == Float16 || type == BFloat16;
}

bool isNarrowFloat(ElementType type) {
  return type == ElementType::Float16 || type == ElementType::BFloat16;
}

size_t bytesOf(ElementType type) {
  using enum ElementType;
  if (type == Double || type == Int64 || type == UInt64) return 8;
  if (type == Float || type == Int32 || type == UInt32) return 4;
  return type == Int8 || type == UInt8 || type == Bool ? 1 : 2;
}

bool isInteger(ElementType type) {
  return rangeOf(type).second > 0;
}

std::pair<double, double> rangeOf(ElementType type) {
  switch (type) {
    case ElementType::UInt8:
      return {0, UINT8_MAX};
    case ElementType::Int8:
      return {INT8_MIN, INT8_MAX};
    case ElementType::UInt16:
      return {0, UINT16_MAX};
    case ElementType::Int16:
      return {INT16_MIN, INT16_MAX};
    case ElementType::UInt32:
      return {0, UINT32_MAX};
    case ElementType::Int32:
      return {INT32_MIN, INT32_MAX};
    case ElementType::UInt64:
      return {0, 0x1p64};
    case ElementType::Int64:
      return {-0x1p63, 0x1p63};
    default:
      return {0, 0};
  }
}

double roundedTo(ElementType type, double value) {
  const auto limited = [](double rounded, double largest) {
    return std::abs(rounded) > largest ? std::copysign(INFINITY, rounded) : rounded;
  };
  switch (type) {
    case ElementType::Double:
      return value;
    case ElementType::Float:
      if (std::abs(value) <= std::numeric_limits<float>::max()) return static_cast<float>(value);
      return limited(roundedToDigits(value, 24, -126), std::numeric_limits<float>::max());
    case ElementType::BFloat16:
      return limited(roundedToDigits(value, 8, -126), std::numeric_limits<float>::max());
    case ElementType::Float16:
      return limited(roundedToDigits(value, 11, -14), 65504);
    case ElementType::Bool:
      return value != 0 ? 1 : 0;
    default:
      return std::trunc(value);
  }
}

uint16_t toFloat16Bits(double value) {
  if (std::isnan(value)) return 0x7E00;
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(roundedTo(ElementType::Float16, value));
  if (std::isinf(magnitude)) return static_cast<uint16_t>(sign | 0x7C00U);
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // A normal number's leading 1 carries into the exponent field.
  const auto mantissa = static_cast<unsigned>(std::ldexp(magnitude, 10 - exponent));
  return static_cast<uint16_t>(sign | ((static_cast<unsigned>(exponent + 14) << 10U) + mantissa));
}

double fromFloat16Bits(uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const int mantissa = bits & 0x3FF;
  double magnitude =
      exponent == 0 ? std::ldexp(mantissa, -24) : std::ldexp(mantissa + 1024, exponent - 25);
  if (exponent == 0x1F) magnitude = mantissa == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace resize_fix
