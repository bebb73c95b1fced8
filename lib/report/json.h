#pragma once

#include <nlohmann/json.hpp>

namespace resize_fix {

using Json = nlohmann::ordered_json;

// One line of plain ASCII. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

inline Json textOrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace resize_fix
