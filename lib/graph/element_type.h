#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace resize_fix {

// Numbered as in onnx.proto. Types that are not named here pass through as numbers.
enum class ElementType : int32_t {  // NOLINT(performance-enum-size): holds any number in a file
  Unknown = 0,
  Float = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  String = 8,
  Bool = 9,
  Float16 = 10,
  Double = 11,
  UInt32 = 12,
  UInt64 = 13,
  BFloat16 = 16,
};

std::string nameOf(ElementType type);
bool isFloating(ElementType type);
// Float16 or bfloat16.
bool isNarrowFloat(ElementType type);
bool isInteger(ElementType type);
// The size of one element, for a type that the enum names.
size_t bytesOf(ElementType type);
// The lowest and highest value of an integer type.
std::pair<double, double> rangeOf(ElementType type);

// `value` as Cast would store it in `type`.
double roundedTo(ElementType type, double value);

uint16_t toFloat16Bits(double value);
double fromFloat16Bits(uint16_t bits);

}  // namespace resize_fix
